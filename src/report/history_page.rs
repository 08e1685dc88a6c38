//! The history's page and its charts.

use std::{collections::HashMap, path::PathBuf};

use anyhow::Result;
use itertools::Itertools;
use minijinja::{context, value::Serde};

use super::{
    chart::{Axis, Chart, Colour, Line, Mark, Panel, Point, Style},
    comparison, frame,
    history::{HEADER, KEY, Wording, title},
    overview,
    page::{self, Link},
    run::{Faults, device_caveat},
    words::{count, size_range},
};
use crate::{
    analysis::verdict::{
        Comparison, Evidence, Rules, Span,
        history::{History, counts},
    },
    case::{Case, Series},
    store::Out,
};

const MOST_PANELS: usize = 6;
/// Drawing a comparison takes about a second, so only a device's latest changes get one unasked.
const MOST_NEW_COMPARISONS: usize = 3;

/// Writes the plots and the page, and returns the page's path.
pub fn publish(out: &Out, histories: &[History], frames: &[frame::history::Table]) -> Result<PathBuf> {
    let charts = (1..).zip(histories).map(|(number, history)| charts(history, number)).collect_vec();
    let mut devices = Vec::new();
    for (history, charts) in histories.iter().zip(&charts) {
        draw_comparisons(out, history)?;
        let device = &history.runs[0].environment.setup.device;
        devices.push(context! {
            charts => Serde(charts.iter().map(|chart| &chart.name).collect_vec()),
            overview => overview_sentence(history),
            faults => Serde(history.runs.last().and_then(|run| Faults::new(&run.summary))),
            caveats => Serde(device_caveat(device).as_slice()),
            links => Serde(links(out, history)),
            ..Serde(Wording::of(history))
        });
    }
    let content = context! { devices, frames => Serde(frames), header => Serde(HEADER), key => KEY };
    page::write(&out.plots("history"), include_str!("templates/history.html"), &charts.concat(), content)
}

/// Each run with the last one before it that can be judged.
fn neighbours<'a>(history: &History<'a>) -> Vec<(&'a Evidence, &'a Evidence)> {
    history.runs.iter().copied().filter(|run| counts(run)).tuple_windows().collect()
}

/// Compares the runs on both sides of a new driver or a lasting change, unless the user has done so.
fn draw_comparisons(out: &Out, history: &History) -> Result<()> {
    let is_change = |(old, new): &(&Evidence, &Evidence)| {
        is_new_driver(old, new) || history.steps.iter().any(|step| step.run.name == new.name)
    };
    for (old, new) in neighbours(history).into_iter().filter(is_change).tail(MOST_NEW_COMPARISONS) {
        let (old, new) = (&[old], &[new]);
        if !page::exists(out, &comparison::folder_name(old, new)) {
            comparison::publish(out, &Comparison::of(old, new, &Rules::default()))?;
        }
    }
    Ok(())
}

/// For each run, its own page and its comparison with the run before.
fn links(out: &Out, history: &History) -> Vec<(Link, Option<Link>)> {
    let earlier: HashMap<_, _> = neighbours(history).into_iter().map(|(old, new)| (&new.name, old)).collect();
    let of_run = |&run: &&Evidence| {
        let folder = earlier.get(&run.name).map(|old| comparison::folder_name(&[old], &[run]));
        let comparison = folder.map(|folder| Link::to(out, &folder, "with the run before"));
        (Link::to(out, &run.name, &run.name), comparison.filter(Link::exists))
    };
    history.runs.iter().map(of_run).collect()
}

/// `6 runs with 2 drivers, from 2026-01-04 to 2026-03-01.`
fn overview_sentence(history: &History) -> String {
    let drivers = history.runs.iter().map(|run| run.environment.setup.device.driver_name()).unique().count();
    let dates = history.runs.iter().map(|run| run.environment.started.strftime("%Y-%m-%d").to_string()).collect_vec();
    let (first, last) = (&dates[0], &dates[dates.len() - 1]);
    let when = if first == last { format!("on {first}") } else { format!("from {first} to {last}") };
    format!("{} with {}, {when}.", count(dates.len(), "run"), count(drivers, "driver"))
}

fn is_new_driver(old: &Evidence, new: &Evidence) -> bool {
    !old.environment.setup.device.same_driver(&new.environment.setup.device)
}

fn charts(history: &History, number: usize) -> Vec<Chart> {
    let marks = (history.runs.iter().tuple_windows().enumerate())
        .filter(|(_, (old, new))| is_new_driver(old, new))
        .map(|(index, (_, new))| Mark { at: index as f64 + 0.5, label: new.environment.setup.device.driver_name() })
        .collect_vec();
    let dates =
        history.runs.iter().map(|run| run.environment.started.strftime("%m-%d %H:%M").to_string()).collect_vec();
    let chart = |name: &str, heading: &str, panels: Vec<Panel>| Chart {
        name: format!("device-{number}-{name}"),
        title: heading.into(),
        subtitle: title(history),
        x: Axis::Steps(dates.clone()),
        y: Axis::Ratio("speed".into()),
        separate_y: false,
        panels: panels.into_iter().map(|panel| Panel { marks: marks.clone(), ..panel }).collect(),
    };

    let all = history.cases().map(|case| case.series).dedup().collect_vec();
    let overview = overview::panels(&all, |series| points(history, |case| case.series == series));
    let changes = history.steps.iter().flat_map(|step| &step.changes);
    let largest = changes.sorted_by(|a, b| a.worst_first(b));
    let changed = largest.map(|change| change.span).unique_by(|span| span.series).take(MOST_PANELS);
    let charts = [
        chart("changes", "The largest lasting changes", changed.map(|span| panel(history, span)).collect()),
        chart("all", "Every series, against its first run", overview),
    ];
    charts.into_iter().filter(|chart| !chart.panels.is_empty()).collect()
}

fn panel(history: &History, span: Span) -> Panel {
    let sizes = span.from_bytes..=span.to_bytes;
    let line = |series: Series, style| Line {
        name: series.method.to_string(),
        colour: Colour::of(series.method),
        style,
        points: points(history, |case| case.series == series && sizes.contains(&case.size)),
    };
    Panel {
        title: format!("{}, {}", span.series, size_range(span.from_bytes, span.to_bytes)),
        lines: vec![line(span.series, Style::Solid), line(Series::CONTROL, Style::Dashed)],
        ..Panel::default()
    }
}

fn points(history: &History, shown: impl Fn(&Case) -> bool) -> Vec<Point> {
    let cases = history.cases().filter(shown).collect_vec();
    let speeds = history.runs.iter().map(|run| history.speed(run, cases.iter().copied()).unwrap_or(f64::NAN));
    speeds.enumerate().map(|(index, y)| Point::at(index as f64, y)).collect()
}
