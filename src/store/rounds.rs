//! `rounds.csv`: a row for each case in each round.

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    case::{Case, Flag, Job, Method, Named, Outcome, ProblemKind, Series, Timing, Variant, status},
    units::{Bytes, Seconds},
};

pub(super) const FILE: &str = "rounds.csv";
pub(super) const HEADER: &str =
    "round,job,method,flag,variant,bytes,status,seconds,worst_seconds,cpu_seconds,device_seconds,note";
pub const MOST_ROUNDS: u32 = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Counts from 1.
    pub round: u32,
    pub case: Case,
    pub outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
struct Record {
    round: u32,
    job: Job,
    method: Method,
    flag: Flag,
    variant: Variant,
    bytes: Bytes,
    status: String,
    seconds: Option<Seconds>,
    worst_seconds: Option<Seconds>,
    cpu_seconds: Option<Seconds>,
    device_seconds: Option<Seconds>,
    note: String,
}

/// The row as one line of the file.
pub(super) fn line(row: &Row) -> Result<Vec<u8>> {
    let Series { job, method, flag, variant } = row.case.series;
    let timing = row.outcome.as_ref().ok();
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.serialize(Record {
        round: row.round,
        job,
        method,
        flag,
        variant,
        bytes: row.case.size,
        status: status(&row.outcome).into(),
        seconds: timing.map(|t| t.seconds),
        worst_seconds: timing.map(|t| t.worst),
        cpu_seconds: timing.map(|t| t.cpu),
        device_seconds: timing.and_then(|t| t.device),
        note: row.outcome.as_ref().err().map_or(String::new(), |problem| crate::text::cell(&problem.note)),
    })?;
    Ok(writer.into_inner()?)
}

pub(super) fn read(path: &Path) -> Result<Vec<Row>> {
    let row = |r: Record| {
        let outcome = match r.status.as_str() {
            "ok" => Ok(Timing {
                seconds: r.seconds.context("no seconds")?,
                worst: r.worst_seconds.context("no worst_seconds")?,
                cpu: r.cpu_seconds.context("no cpu_seconds")?,
                device: r.device_seconds,
            }),
            other => Err(ProblemKind::parse(other)?.because(r.note)),
        };
        anyhow::Ok(Row { round: r.round, case: Series::new(r.job, r.method, r.flag, r.variant).at(r.bytes), outcome })
    };
    csv::Reader::from_path(path)?.deserialize().map(|record| row(record?)).collect()
}
