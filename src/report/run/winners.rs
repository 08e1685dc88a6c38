//! The winners by size.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::{
        advice::{Choice, Contest, Reservation},
        summary::Summary,
    },
    report::{
        chart::Colour,
        words::{method_name, situation, times, way},
    },
    store::Environment,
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
    series: Option<[String; 2]>,
    colour: Option<Colour>,
    gain_is_upper_bound: bool,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    size: String,
    speedup: Option<String>,
    /// A heading, and each rival's time.
    tip: Vec<String>,
}

impl Grid {
    pub fn new(summary: &Summary, environment: &Environment) -> Self {
        let mut contests = Contest::all(summary);
        contests.retain(|contest| contest.rivals.len() > 1 && contest.variant.is_main());
        contests.sort_by_key(|contest| !contest.includes_full_kernel());
        let sizes = contests.iter().flat_map(|contest| &contest.sizes).copied().sorted().dedup().collect_vec();
        let rows = contests.iter().map(|contest| row(contest, &sizes, environment)).collect();
        Self { rows }
    }
}

fn row(contest: &Contest, sizes: &[Bytes], environment: &Environment) -> Row {
    let choices = contest.choices();
    let choice_at = |size: &Bytes| choices.iter().position(|choice| (choice.from..=choice.to).contains(size));
    let spans = sizes.chunk_by(|a, b| choice_at(a) == choice_at(b)).map(|sizes| {
        let choice = choice_at(&sizes[0]).map(|index| &choices[index]);
        let reservations = choice.map(|choice| contest.reservations(choice, environment)).unwrap_or_default();
        Span {
            gain_is_upper_bound: reservations.contains(&Reservation::NonBlockingBaseline),
            series: choice.map(|choice| [method_name(choice.series).to_string(), choice.series.flag.to_string()]),
            colour: choice.map(|choice| Colour::of(choice.series.method)),
            cells: sizes.iter().map(|&size| cell(contest, choice, size)).collect(),
        }
    });
    Row { situation: situation(contest.job, contest.variant), spans: spans.collect() }
}

fn cell(contest: &Contest, choice: Option<&Choice>, size: Bytes) -> Cell {
    let Some(choice) = choice else { return Cell { size: size.to_string(), speedup: None, tip: Vec::new() } };
    let rivals = contest.rivals.iter().filter_map(|&series| Some((series, contest.figure(series.at(size))?.seconds)));
    let ranking = rivals.sorted_by(|a, b| a.1.0.total_cmp(&b.1.0)).map(|(series, time)| {
        format!("{time}: {}{}", way(series), if series == choice.series { " (advised)" } else { "" })
    });
    let speedup = contest.speedup(choice.series.at(size)).filter(|_| choice.series != contest.baseline());
    Cell {
        size: size.to_string(),
        speedup: speedup.map(times),
        tip: [size.to_string()].into_iter().chain(ranking).collect(),
    }
}
