//! Several runs on one page: their advice, their curves and their set-ups.

use std::{cmp::Reverse, path::PathBuf};

use anyhow::Result;
use itertools::Itertools;
use minijinja::{context, value::Serde};

use super::{
    advice::{Advice, Question},
    chart::{Axis, Chart, Colour, Line, Panel, Point, Style},
    page::{self, Link},
    run::{About, Faults, has_bandwidth, points},
    words::{count, headline, situation, size_range, times_range, way},
};
use crate::{
    analysis::{
        ranking::{LEVEL_WITHIN, Ranking, Times},
        summary::{Summary, measured_series, summarise},
    },
    store::{Out, Run},
};

/// As many as there are colours.
pub const MOST_RUNS: usize = 9;

struct Side {
    letter: char,
    name: String,
    colour: Colour,
    about: About,
    summary: Summary,
}

pub fn publish(out: &Out, runs: &[Run]) -> Result<PathBuf> {
    let sides = runs.iter().zip('A'..).enumerate().map(|(index, (run, letter))| {
        let about = About::new(run);
        let label = run.environment.label.as_ref().map_or(String::new(), |label| format!("{label} · "));
        let name = format!("{letter}: {label}{}", about.subtitle());
        Side { letter, name, colour: Colour::nth(index), about, summary: summarise(&run.rows) }
    });
    let sides = sides.collect_vec();
    let columns = sides.iter().zip(runs).map(|(side, run)| {
        context! {
            letter => side.letter.to_string(),
            name => side.name.as_str(),
            colour => side.colour.to_string(),
            about => Serde(&side.about),
            advice => Serde(Advice::new(&run.environment, &side.summary, &Question::default())),
            faults => Serde(Faults::new(&side.summary)),
            page => Serde(Link::to(out, &run.name, "its own page")),
        }
    });
    let revisions_differ = |series| !runs.iter().map(|run| run.environment.revision(series)).all_equal();
    let rankings = Ranking::all(&sides.iter().map(|side| &side.summary).collect_vec());
    let content = context! {
        fastest => fastest(&sides, &rankings),
        level_within => format!("{:.0}%", (LEVEL_WITHIN - 1.0) * 100.0),
        leads => Serde(rankings.iter().map(|ranking| leads(&sides, ranking)).collect_vec()),
        sides => columns.collect_vec(),
        setup => Serde(setup(&sides)),
        revisions_differ => sides.iter().flat_map(|side| measured_series(&side.summary)).duplicates().any(revisions_differ),
    };
    // A run's name begins with its time, which is enough to tell it from others and keeps this name short.
    let name = runs.iter().map(|run| run.name.chars().take(16).collect::<String>()).join("_");
    let folder = out.plots(&format!("side-by-side_{}", slug::slugify(name)));
    let charts = ratio_chart(&sides, &rankings).into_iter().chain(curves(&sides)).collect_vec();
    page::write(&folder, include_str!("templates/side_by_side.html"), &charts, content)
}

/// `A is the fastest in 40 of 56 cases. B is the fastest in 12. A and B are level in 4.`
fn fastest(sides: &[Side], rankings: &[Ranking]) -> String {
    let leaders = rankings.iter().flat_map(|ranking| &ranking.sizes).map(Times::leaders).collect_vec();
    let counts = leaders.iter().counts().into_iter();
    let by_count = counts.sorted_by_key(|&(leaders, cases)| (leaders.len(), Reverse(cases), leaders));
    let mut sentences = by_count.enumerate().map(|(index, (these, cases))| {
        let outcome = if these.len() == sides.len() { "level" } else { "the fastest" };
        let of_all = if index == 0 { format!(" of {}", count(leaders.len(), "case")) } else { String::new() };
        format!("{} {outcome} in {cases}{of_all}.", subject(sides, these))
    });
    sentences.join(" ")
}

/// A situation, and who leads in it over each range of sizes.
fn leads(sides: &[Side], ranking: &Ranking) -> (String, Vec<String>) {
    let ranges = ranking.sizes.chunk_by(|a, b| a.leaders() == b.leaders()).map(|range| {
        let outcome = match &range.iter().filter_map(Times::lead).collect_vec()[..] {
            [] => "level".into(),
            factors => format!("{} as fast", times_range(factors)),
        };
        let sizes = size_range(range[0].size, range[range.len() - 1].size);
        format!("{} {outcome} at {sizes}", subject(sides, &range[0].leaders()))
    });
    (situation(ranking.job, ranking.variant), ranges.collect())
}

/// `A is`, or `A and B are`.
fn subject(sides: &[Side], indices: &[usize]) -> String {
    let letters = indices.iter().map(|&index| sides[index].letter).join(" and ");
    format!("{letters} {}", if indices.len() == 1 { "is" } else { "are" })
}

fn ratio_chart(sides: &[Side], rankings: &[Ranking]) -> Option<Chart> {
    let panels = rankings.iter().map(|ranking| {
        let lines = sides.iter().enumerate().skip(1).map(|(index, side)| Line {
            name: side.name.clone(),
            colour: side.colour,
            style: Style::Solid,
            points: ranking.sizes.iter().map(|at| Point::at(at.size.0 as f64, at.speed_over_first(index))).collect(),
        });
        Panel { title: situation(ranking.job, ranking.variant), lines: lines.collect(), ..Panel::default() }
    });
    (!rankings.is_empty()).then(|| Chart {
        name: "best-against-best".into(),
        title: "Best against best: above 1, faster than A".into(),
        subtitle: sides[0].name.clone(),
        x: Axis::Size,
        y: Axis::Ratio("speed over A".into()),
        separate_y: false,
        panels: panels.collect(),
    })
}

/// A panel for each series that at least two runs have, or for every series if there is none such.
fn curves(sides: &[Side]) -> Vec<Chart> {
    let all = sides.iter().flat_map(|side| measured_series(&side.summary)).sorted().collect_vec();
    let shared = all.iter().duplicates().collect_vec();
    let shown = if shared.iter().any(|series| !series.is_control()) { shared } else { all.iter().dedup().collect() };
    // Waking a thread is a time, and would share a chart with the other controls' bandwidths.
    let shown = shown.into_iter().copied().filter(|&series| !series.is_control() || has_bandwidth(series));
    let groups = shown.into_group_map_by(|s| (s.job, s.variant.is_main().then_some(s.variant)));
    let charts = groups.into_iter().sorted_by_key(|((job, variant), _)| (*job, variant.is_none(), *variant));
    let charts = charts.map(|((job, variant), members)| {
        let y = if has_bandwidth(members[0]) { Axis::Bandwidth } else { Axis::Time };
        let panels = members.iter().map(|&series| {
            let lines = sides.iter().map(|side| Line {
                name: side.name.clone(),
                colour: side.colour,
                style: Style::Solid,
                points: points(&side.summary, series, &y),
            });
            let title = if variant.is_some() { way(series) } else { format!("{}/{}", way(series), series.variant) };
            Panel { title, lines: lines.filter(|line| !line.points.is_empty()).collect(), ..Panel::default() }
        });
        Chart {
            name: variant.map_or(format!("{job}-variations"), |variant| format!("{job}-{variant}")),
            title: variant.map_or(format!("{job}: other variants"), |variant| headline(job, variant)),
            subtitle: "Runs side by side".into(),
            panels: panels.collect(),
            x: Axis::Size,
            y,
            separate_y: false,
        }
    });
    charts.collect()
}

/// A row for each fact: its name, then its value in each run.
fn setup(sides: &[Side]) -> Vec<Vec<&str>> {
    let names = sides.iter().flat_map(|side| &side.about.setup).map(|(name, _)| name.as_str()).unique();
    let rows = names.map(|name| {
        let values =
            sides.iter().map(|side| side.about.setup.iter().find(|fact| fact.0 == name).map_or("", |fact| &fact.1));
        [name].into_iter().chain(values).collect()
    });
    rows.collect()
}
