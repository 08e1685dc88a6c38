//! Several runs on one page: their advice, their curves and their set-ups.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{context, value::Serde};

use super::{
    advice::{Advice, Question},
    chart::{Axis, Chart, Colour, Line, Panel},
    page,
    run::{About, failures, points},
    words::{headline, way},
};
use crate::{
    analysis::summary::{Summary, measured_series, summarise},
    case::Series,
    store::{Out, Run},
};

/// As many as there are colours.
pub const MOST_RUNS: usize = 9;

struct Side {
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
        Side { name, colour: Colour::nth(index), about, summary: summarise(&run.rows) }
    });
    let sides = sides.collect_vec();
    let columns = sides.iter().zip(runs).map(|(side, run)| {
        context! {
            name => side.name.as_str(),
            colour => side.colour.to_string(),
            about => Serde(&side.about),
            advice => Serde(Advice::new(&side.summary, &run.environment.setup.device, &Question::default())),
            failures => failures(&side.summary).map(|text| text.lines().map(String::from).collect_vec()),
        }
    });
    let content = context! {
        sides => columns.collect_vec(),
        setup => Serde(setup(&sides)),
        revisions_differ => !runs.iter().map(|run| run.environment.method_revision).all_equal(),
    };
    // A run's name begins with its time, which is enough to tell it from others and keeps this name short.
    let name = runs.iter().map(|run| run.name.chars().take(16).collect::<String>()).join("_");
    let folder = out.plots(&format!("side-by-side_{}", slug::slugify(name)));
    page::write(&folder, include_str!("templates/side_by_side.html"), &charts(&sides), content)
}

/// A panel for each series that at least two runs have, or for every series if there is none such.
fn charts(sides: &[Side]) -> Vec<Chart> {
    let all = sides.iter().flat_map(|side| measured_series(&side.summary)).sorted().collect_vec();
    let shared = all.iter().duplicates().collect_vec();
    let shown =
        if shared.iter().any(|&&series| series != Series::CONTROL) { shared } else { all.iter().dedup().collect() };
    let groups = shown.into_iter().copied().into_group_map_by(|s| (s.job, s.variant.is_main().then_some(s.variant)));
    let charts = groups.into_iter().sorted_by_key(|((job, variant), _)| (*job, variant.is_none(), *variant));
    let charts = charts.map(|((job, variant), members)| {
        let y = Axis::of(job);
        let panels = members.iter().map(|&series| {
            let lines = sides.iter().map(|side| Line {
                name: side.name.clone(),
                colour: side.colour,
                dashed: false,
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
