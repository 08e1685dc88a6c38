//! Each device's runs by driver, in words.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    comparison::{self, run_json},
    terminal::table,
    words::count,
};
use crate::{
    analysis::verdict::{
        Evidence, FEWEST_RUNS,
        history::{Break, History, Step, counts},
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
    /// A line for each run at which clbandwidth's own method changed.
    breaks: Vec<String>,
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
            let lost = step.lost.iter().map(comparison::loss);
            let statuses = step.statuses.iter().map(comparison::status_change);
            (heading(step), lost.chain(statuses).chain(comparison::changes(&step.changes)).collect())
        };
        Self {
            title: title(history),
            rows: history.runs.iter().map(|run| row(history, run)).collect(),
            steps: history.steps.iter().map(step).collect(),
            breaks: history.breaks.iter().map(break_line).collect(),
            otherwise,
        }
    }
}

pub fn text(histories: &[History]) -> String {
    let device = |history| {
        let Wording { title, rows, steps, breaks, otherwise } = Wording::of(history);
        let steps = steps
            .iter()
            .map(|(heading, lines)| [heading].into_iter().chain(lines).map(|line| printable(line)).join("\n  "));
        let steps = Some(steps.format("\n").to_string()).filter(|steps| !steps.is_empty());
        let breaks: String = breaks.iter().map(|line| printable(line) + "\n").collect();
        format!("{}\n{}\n\n{breaks}{}\n", printable(&title), table(&HEADER, rows), steps.unwrap_or(otherwise))
    };
    histories.iter().map(device).chain([KEY.into()]).join("\n")
}

pub fn json(histories: &[History]) -> Value {
    let device = |history: &History| {
        let run = |run: &&Evidence| {
            let [speed, host_speed] = speeds(history, run);
            let mut fields = run_json(run);
            fields["started"] = json!(run.environment.started);
            fields["judged"] = json!(counts(run));
            fields["failing_cases"] = json!(run.findings());
            fields["speed"] = json!(speed);
            fields["host_speed"] = json!(host_speed);
            fields
        };
        let step = |step: &Step| {
            json!({
                "run": step.run.name,
                "differences": differences(step),
                "changes": step.changes,
                "statuses": step.statuses,
                "lost_features": step.lost,
            })
        };
        json!({
            "device": title(history),
            "judged": history.judged,
            "runs": history.runs.iter().map(run).collect_vec(),
            "steps": history.steps.iter().map(step).collect_vec(),
            "breaks": history.breaks.iter().map(|it| json!({ "run": it.run.name, "series": it.series })).collect_vec(),
        })
    };
    json!({ "devices": histories.iter().map(device).collect_vec() })
}

pub(super) fn title(history: &History) -> String {
    let latest = &history.runs[history.runs.len() - 1].environment;
    let (device, machine) = (&latest.setup.device, &latest.setup.machine);
    let place = [latest.board.as_ref(), machine.board_model.as_ref().or(machine.cpu_model.as_ref())];
    let name = format!("{} ({})", device.gpu_model().as_ref().unwrap_or(&device.name), device.kind);
    [&name].into_iter().chain(place.into_iter().flatten()).join(", ")
}

/// Of all transfers, and of `memcpy`.
fn speeds(history: &History, run: &Evidence) -> [Option<f64>; 2] {
    let cases = || run.summary.keys().copied();
    [
        history.speed(run, cases().filter(|case| !case.series.is_control())),
        history.speed(run, cases().filter(|case| case.series == Series::CONTROL)),
    ]
}

fn row(history: &History, run: &Evidence) -> [String; 7] {
    let environment = &run.environment;
    let [speed, host] = speeds(history, run).map(|speed| speed.map_or(String::new(), |speed| format!("{speed:.2}x")));
    let findings = run.findings();
    let notes = [
        (!environment.finished).then(|| "incomplete".into()),
        (findings > 0).then(|| format!("{findings} failing")),
        environment.partner.as_ref().map(|_| "ab".into()),
        (!counts(run)).then(|| "not judged".into()),
        (!environment.warnings.is_empty()).then(|| "has warnings".into()),
        history.breaks.iter().any(|it| it.run.name == run.name).then(|| "new method revision".into()),
    ];
    [
        environment.setup.device.driver_name(),
        run.name.clone(),
        environment.label.clone().unwrap_or_default(),
        run.rounds().to_string(),
        speed,
        host,
        notes.into_iter().flatten().join(", "),
    ]
}

fn break_line(Break { run, series }: &Break) -> String {
    const MOST_NAMED: usize = 3;
    let more = (series.len() > MOST_NAMED).then(|| format!("and {}", count(series.len() - MOST_NAMED, "other")));
    let names = series.iter().take(MOST_NAMED).map(Series::to_string).chain(more).join(", ");
    format!("At {}, clbandwidth changed how it measures {names}. Their times start afresh there.", run.name)
}

fn differences(step: &Step) -> Vec<String> {
    step.before.environment.setup.differences(&step.run.environment.setup)
}

fn heading(step: &Step) -> String {
    let differences = differences(step);
    let cause = if differences.is_empty() { "same set-up".into() } else { differences.join("; ") };
    format!("Since {} ({cause}):", step.run.name)
}
