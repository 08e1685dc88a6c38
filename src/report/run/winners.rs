//! The grid of winners by size.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::{
        advice::{Choice, Contest},
        summary::Summary,
    },
    case::Named,
    report::{
        chart::Colour,
        words::{situation, times, way},
    },
    units::Bytes,
};

#[derive(Serialize)]
pub struct Grid {
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    situation: String,
    /// A choice's sizes are one span, and so is each size without a choice.
    spans: Vec<Span>,
}

#[derive(Serialize)]
struct Span {
    /// The method and the flag.
    series: Option<[&'static str; 2]>,
    colour: Option<Colour>,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    size: String,
    speedup: String,
    /// A heading, and each rival's time.
    tip: Vec<String>,
}

impl Grid {
    pub fn new(summary: &Summary) -> Self {
        let mut contests = Contest::all(summary);
        contests.retain(|contest| contest.rivals.len() > 1 && contest.variant.is_main());
        contests.sort_by_key(|contest| !contest.includes_full_kernel());
        let sizes = contests.iter().flat_map(|contest| &contest.sizes).copied().sorted().dedup().collect_vec();
        let rows = contests.iter().map(|contest| row(contest, &sizes)).collect();
        Self { rows }
    }
}

fn row(contest: &Contest, sizes: &[Bytes]) -> Row {
    let choices = contest.choices();
    let choice_at = |size: &Bytes| choices.iter().position(|choice| (choice.from..=choice.to).contains(size));
    let spans = sizes.chunk_by(|a, b| choice_at(a) == choice_at(b)).map(|sizes| {
        let choice = choice_at(&sizes[0]).map(|index| &choices[index]);
        Span {
            series: choice.map(|choice| [choice.series.method.name(), choice.series.flag.name()]),
            colour: choice.map(|choice| Colour::of(choice.series.method)),
            cells: sizes.iter().map(|&size| cell(contest, choice, size)).collect(),
        }
    });
    Row { situation: situation(contest.job, contest.variant), spans: spans.collect() }
}

fn cell(contest: &Contest, choice: Option<&Choice>, size: Bytes) -> Cell {
    let Some(choice) = choice else { return Cell { size: size.to_string(), speedup: "-".into(), tip: Vec::new() } };
    let rivals = contest.rivals.iter().filter_map(|&series| Some((series, contest.figure(series.at(size))?.seconds)));
    let ranking = rivals.sorted_by(|a, b| a.1.0.total_cmp(&b.1.0)).map(|(series, time)| {
        format!("{time}: {}{}", way(series), if series == choice.series { " (advised)" } else { "" })
    });
    let speedup = contest.speedup(choice.series.at(size)).filter(|_| choice.series != contest.baseline());
    Cell {
        size: size.to_string(),
        speedup: speedup.map_or("·".into(), times),
        tip: [size.to_string()].into_iter().chain(ranking).collect(),
    }
}
