//! Each device's runs by driver, in words.

use itertools::Itertools;
use serde::Serialize;

use super::{
    comparison::{change, lapse},
    terminal::table,
};
use crate::{
    analysis::verdict::{
        Evidence, FEWEST_RUNS,
        history::{History, Step, counts},
    },
    case::Series,
    text::printable,
};

pub(super) const HEADER: [&str; 7] = ["driver", "run", "label", "rounds", "speed", "host", "note"];
pub(super) const KEY: &str = "speed: all transfers, against each case's first run. host: the same for memcpy.";

#[derive(Serialize)]
pub(super) struct Wording {
    title: String,
    rows: Vec<[String; 7]>,
    /// A heading, and what began there.
    steps: Vec<(String, Vec<String>)>,
    /// Said where there are no steps.
    otherwise: String,
}

impl Wording {
    pub(super) fn of(history: &History) -> Self {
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

pub(super) fn title(history: &History) -> String {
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
