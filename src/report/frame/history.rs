//! The runs of `frame` in `history`.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::{document, words};
use crate::{
    analysis::{frame::Answer, verdict::same_history},
    case::frame::{Work, Workload},
    report::{terminal, words::count},
    store::{Environment, FrameRun},
    units::Seconds,
};

const HEADER: [&str; 8] = ["started (UTC)", "driver", "label", "best design", "p50", "late", "plain's p50", "remarks"];

/// The runs of one workload on one device.
#[derive(Serialize)]
pub struct Table {
    title: String,
    header: [&'static str; 8],
    rows: Vec<[String; 8]>,
    #[serde(skip)]
    documents: Vec<Value>,
}

/// `runs` are oldest first. Only one at a time is held in memory.
pub fn tables(runs: impl Iterator<Item = FrameRun>) -> Vec<Table> {
    let mut tables: Vec<(Environment, Workload, Table)> = Vec::new();
    for run in runs {
        // Each run without a baseline sizes its work anew.
        let asked_for = Workload { work: Work::default(), duration: Seconds(0.0), ..run.workload.clone() };
        let known = tables
            .iter()
            .position(|(first, workload, _)| same_history(first, &run.environment) && *workload == asked_for);
        let index = known.unwrap_or_else(|| {
            let title =
                format!("Frames on {}: {}", run.environment.setup.device.name.trim(), words::workload(&asked_for));
            tables.push((
                run.environment.clone(),
                asked_for,
                Table { title, header: HEADER, rows: vec![], documents: vec![] },
            ));
            tables.len() - 1
        });
        let (table, answer) = (&mut tables[index].2, Answer::new(&run.workload, &run.spells));
        table.rows.push(row(&run.environment, &answer));
        table.documents.push(document(&run, &answer));
    }
    tables.into_iter().map(|(.., table)| table).collect()
}

fn row(environment: &Environment, answer: &Answer) -> [String; 8] {
    let (best, failed) = (answer.designs.first(), answer.findings().len());
    let remarks = [
        (failed > 0).then(|| format!("{} failed", count(failed, "design"))),
        best.filter(|best| !best.holds_rate).map(|_| "rate not held".into()),
        (!environment.finished).then(|| "incomplete".into()),
    ];
    let cells = [
        Some(environment.started.strftime("%Y-%m-%d %H:%M").to_string()),
        Some(environment.setup.device.driver_name()),
        environment.label.clone(),
        best.map(|best| words::name(best.design)),
        best.map(|best| best.p50.to_string()),
        best.map(|best| format!("{}/{}", best.late, best.frames())),
        answer.plain().map(|plain| plain.p50.to_string()),
        Some(remarks.into_iter().flatten().join(", ")),
    ];
    cells.map(|cell| cell.unwrap_or("-".into()))
}

pub fn text(tables: &[Table]) -> String {
    tables.iter().map(|table| format!("\n{}\n{}\n", table.title, terminal::table(&HEADER, &table.rows))).collect()
}

/// Each run is as `frame --json` gives it.
pub fn json(tables: &[Table]) -> Value {
    tables.iter().map(|table| json!({ "title": table.title, "runs": table.documents })).collect()
}
