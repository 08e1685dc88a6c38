//! Each device's runs by driver, as text and as a page.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{context, value::Serde};
use serde::Serialize;

use super::{
    chart::{Axis, Chart, Colour, Line, Mark, Panel, Point},
    comparison::{change, lapse},
    overview, page,
    terminal::table,
    words::size_range,
};
use crate::{
    analysis::verdict::{
        Evidence, FEWEST_RUNS, Span,
        history::{History, Step, counts},
    },
    case::{Case, Series},
    store::Out,
    text::printable,
};

const HEADER: [&str; 7] = ["driver", "run", "label", "rounds", "speed", "host", "note"];
const KEY: &str = "speed: all transfers, against each case's first run. host: the same for memcpy.";
const MOST_PANELS: usize = 6;

#[derive(Serialize)]
struct Wording {
    title: String,
    rows: Vec<[String; 7]>,
    /// A heading, and what began there.
    steps: Vec<(String, Vec<String>)>,
    /// Said where there are no steps.
    otherwise: String,
}

impl Wording {
    fn of(history: &History) -> Self {
        let otherwise = if history.judged {
            "No lasting change found.".into()
        } else {
            format!(
                "A lasting change needs {FEWEST_RUNS} runs before it and {FEWEST_RUNS} after. `compare` judges two."
            )
        };
        let step = |step: &Step| {
            (heading(step), step.lapses.iter().map(lapse).chain(step.changes.iter().map(change)).collect())
        };
        Self {
            title: title(history),
            rows: history.runs.iter().map(|run| row(history, run)).collect(),
            steps: history.steps.iter().map(step).collect(),
            otherwise,
        }
    }
}

pub fn text(histories: &[History]) -> String {
    let device = |history| {
        let Wording { title, rows, steps, otherwise } = Wording::of(history);
        let steps = steps
            .iter()
            .map(|(heading, lines)| [heading].into_iter().chain(lines).map(|line| printable(line)).join("\n  "));
        let steps = Some(steps.format("\n").to_string()).filter(|steps| !steps.is_empty());
        format!("{}\n{}\n\n{}\n", printable(&title), table(&HEADER, rows), steps.unwrap_or(otherwise))
    };
    histories.iter().map(device).chain([KEY.into()]).join("\n")
}

/// Writes the plots and the page, and returns the page's path.
pub fn publish(out: &Out, histories: &[History]) -> Result<PathBuf> {
    let charts = (1..).zip(histories).map(|(number, history)| charts(history, number)).collect_vec();
    let devices = histories.iter().zip(&charts).map(|(history, charts)| {
        context! { charts => Serde(charts.iter().map(|chart| &chart.name).collect_vec()), ..Serde(Wording::of(history)) }
    });
    let content = context! { devices => devices.collect_vec(), header => Serde(HEADER), key => KEY };
    page::write(&out.plots("history"), include_str!("templates/history.html"), &charts.concat(), content)
}

fn title(history: &History) -> String {
    let latest = &history.runs[history.runs.len() - 1].environment;
    let (device, machine) = (&latest.setup.device, &latest.setup.machine);
    let place = [latest.board.as_ref(), machine.board_model.as_ref().or(machine.cpu_model.as_ref())];
    let name = format!("{} ({})", device.gpu_model().as_ref().unwrap_or(&device.name), device.kind);
    [&name].into_iter().chain(place.into_iter().flatten()).join(", ")
}

fn row(history: &History, run: &Evidence) -> [String; 7] {
    let environment = &run.environment;
    let speed = |of_host: bool| {
        let speed =
            history.speed(run, run.summary.keys().copied().filter(|case| (case.series == Series::CONTROL) == of_host));
        speed.map_or(String::new(), |speed| format!("{speed:.2}x"))
    };
    let findings = run.findings();
    let revision = environment.method_revision;
    let notes = [
        (!environment.finished).then(|| "incomplete".into()),
        (findings > 0).then(|| format!("{findings} failing")),
        environment.partner.as_ref().map(|_| "ab".into()),
        (!counts(run)).then(|| "not judged".into()),
        (!environment.warnings.is_empty()).then(|| "has warnings".into()),
        (revision != history.runs[0].environment.method_revision).then(|| format!("method revision {revision}")),
    ];
    [
        environment.setup.device.driver_name(),
        run.name.clone(),
        environment.label.clone().unwrap_or_default(),
        run.rounds().to_string(),
        speed(false),
        speed(true),
        notes.into_iter().flatten().join(", "),
    ]
}

fn heading(step: &Step) -> String {
    let differences = step.before.environment.setup.differences(&step.run.environment.setup);
    let cause = if differences.is_empty() { "same set-up".into() } else { differences.join("; ") };
    format!("Since {} ({cause}):", step.run.name)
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
