//! The history's page and its charts.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{context, value::Serde};

use super::{
    chart::{Axis, Chart, Colour, Line, Mark, Panel, Point},
    history::{HEADER, KEY, Wording, title},
    overview, page,
    words::size_range,
};
use crate::{
    analysis::verdict::{Span, history::History},
    case::{Case, Series},
    store::Out,
};

const MOST_PANELS: usize = 6;

/// Writes the plots and the page, and returns the page's path.
pub fn publish(out: &Out, histories: &[History]) -> Result<PathBuf> {
    let charts = (1..).zip(histories).map(|(number, history)| charts(history, number)).collect_vec();
    let devices = histories.iter().zip(&charts).map(|(history, charts)| {
        context! { charts => Serde(charts.iter().map(|chart| &chart.name).collect_vec()), ..Serde(Wording::of(history)) }
    });
    let content = context! { devices => devices.collect_vec(), header => Serde(HEADER), key => KEY };
    page::write(&out.plots("history"), include_str!("templates/history.html"), &charts.concat(), content)
}

fn charts(history: &History, number: usize) -> Vec<Chart> {
    let marks = (history.runs.iter().map(|run| &run.environment.setup.device).tuple_windows().enumerate())
        .filter(|(_, (before, after))| before.driver_identity() != after.driver_identity())
        .map(|(index, (_, after))| Mark { x: index as f64 + 0.5, label: after.driver_name() })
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
    let line = |name: &str, series: Series, colour| Line {
        name: name.into(),
        colour,
        dashed: series != span.series,
        points: points(history, |case| case.series == series && sizes.contains(&case.size)),
    };
    Panel {
        title: format!("{}, {}", span.series, size_range(span.from_bytes, span.to_bytes)),
        lines: vec![line("these cases", span.series, Colour::VERMILION), line("memcpy", Series::CONTROL, Colour::GREY)],
        ..Panel::default()
    }
}

fn points(history: &History, shown: impl Fn(&Case) -> bool) -> Vec<Point> {
    let cases = history.cases().filter(shown).collect_vec();
    let speeds = history.runs.iter().map(|run| history.speed(run, cases.iter().copied()).unwrap_or(f64::NAN));
    speeds.enumerate().map(|(index, y)| Point { x: index as f64, y, band: None }).collect()
}
