//! `rounds.csv`: a row for each case in each round.

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use super::{
    file,
    sheet::{self, Sheet},
};
use crate::{
    case::{
        Backing, Case, Flag, Job, LARGEST_SIZE, Method, Named, Outcome, ProblemKind, Series, Timing, Variant, status,
    },
    text,
    units::{Bytes, Seconds},
};

pub(super) const FILE: &str = "rounds.csv";
/// `note` comes last, so a line that is cut within a number always lacks a cell.
const HEADER: &str = "round,job,method,flag,variant,bytes,status,seconds,worst_seconds,cpu_seconds,device_seconds,\
    page_faults,transfers,backing,note\n";

/// With fewer, the spread between rounds is itself a guess.
pub const FEWEST_ROUNDS: usize = 5;
pub const MOST_ROUNDS: u32 = 1000;
pub(super) const MOST_ROWS: usize = 2_000_000;
pub(super) const LARGEST_FILE: Bytes = Bytes::mib(512);

const TIMES: RangeInclusive<f64> = 1e-12..=1e6;
/// The CPU's and the device's clocks may not tick at all during a short transfer.
const COARSE_TIMES: RangeInclusive<f64> = 0.0..=1e9;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Counts from 1.
    pub round: u32,
    pub case: Case,
    pub outcome: Outcome,
}

/// The whole file.
pub(super) fn content(rows: &[Row]) -> Result<Vec<u8>> {
    Ok([HEADER.as_bytes(), &lines(rows)?].concat())
}

pub(super) fn lines(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    for Row { round, case, outcome } in rows {
        let Series { job, method, flag, variant } = case.series;
        let times = outcome.as_ref().map_or([None; 4], |t| [Some(t.seconds), Some(t.worst), Some(t.cpu), t.device]);
        let note = outcome.as_ref().err().map(|problem| text::cell(&problem.note));
        let details = outcome.as_ref().map_or((None, None, None), |t| (t.faults, t.transfers, t.backing));
        writer.serialize((round, job, method, flag, variant, case.size, status(outcome), times, details, note))?;
    }
    Ok(writer.into_inner()?)
}

pub(super) struct Rounds {
    pub rows: Vec<Row>,
    /// Whether a line was left out because it was never written to its end.
    pub torn: bool,
}

pub(super) fn read(path: &Path, planned: &[Case]) -> Result<Rounds> {
    let read = || parse(&file::read(path, LARGEST_FILE)?, planned);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn parse(text: &str, planned: &[Case]) -> Result<Rounds> {
    let Some(sheet) = Sheet::parse(text, &["job", "method"])? else {
        bail!("it is not a run's {FILE}, which has the header {}", HEADER.trim_end());
    };
    ensure!(
        sheet.column("round")?.is_some() || sheet.column("gb_per_s")?.is_none(),
        "this is a summary, which has no rounds. Give the run's folder or its {FILE}"
    );
    let layout = Layout::of(&sheet, planned)?;
    let (mut rows, mut lines) = (Vec::new(), HashMap::new());
    sheet.each_row(|line, record| {
        ensure!(rows.len() < MOST_ROWS, "the limit is {MOST_ROWS} rows");
        let row = layout.row(record)?;
        if let Some(first) = lines.insert((row.round, row.case), line) {
            bail!("round {} of {} is on line {first} already. Remove one of the two", row.round, row.case);
        }
        rows.push(row);
        Ok(())
    })?;
    Ok(Rounds { rows, torn: sheet.torn })
}

/// Where each of our columns is in one file.
struct Layout {
    required: [usize; 10],
    optional: [Option<usize>; 5],
    planned_sizes: HashSet<Bytes>,
}

impl Layout {
    fn of(sheet: &Sheet, planned: &[Case]) -> Result<Self> {
        let mut required = [0; 10];
        for (place, name) in required.iter_mut().zip(HEADER.split(',')) {
            *place = sheet.required_column(name)?;
        }
        let mut optional = [None; 5];
        for (place, name) in optional.iter_mut().zip(HEADER.trim_end().split(',').skip(required.len())) {
            *place = sheet.column(name)?;
        }
        Ok(Self { required, optional, planned_sizes: planned.iter().map(|case| case.size).collect() })
    }

    /// Whether it is not in the plan, but what a spreadsheet's three digits leave of a size that is.
    fn is_rounded(&self, size: Bytes) -> bool {
        let is_near = |planned: &Bytes| planned.0.abs_diff(size.0) <= planned.0 / 200;
        !self.planned_sizes.contains(&size) && size.0.is_multiple_of(10) && self.planned_sizes.iter().any(is_near)
    }

    fn row(&self, record: &StringRecord) -> Result<Row> {
        let cell = |place: usize| record.get(place).unwrap_or_default();
        let [round, job, method, flag, variant, bytes, status, seconds, worst, cpu] =
            self.required.map(|place| cell(place).trim());
        let [device, faults, transfers, backing, note] = self.optional.map(|place| place.map_or("", cell));

        let is_round = |round| (1..=MOST_ROUNDS.into()).contains(&round);
        let round = sheet::count(round, is_round)
            .filter(|&round| is_round(round))
            .with_context(|| format!("`round` is {round:?}, not a whole number from 1 to {MOST_ROUNDS}"))?;
        let series =
            Series::new(Job::parse(job)?, Method::parse(method)?, Flag::parse(flag)?, Variant::parse(variant)?);
        let size = sheet::count(bytes, |size| self.planned_sizes.contains(&Bytes(size)))
            .filter(|&size| (1..=LARGEST_SIZE.0).contains(&size) && !self.is_rounded(Bytes(size)))
            .with_context(|| {
                format!("`bytes` is {bytes:?}, which is no size of this run. Save it with all its digits")
            })?;
        let outcome = if status.eq_ignore_ascii_case("ok") {
            let [device, faults, transfers, backing] =
                [device, faults, transfers, backing].map(|cell| Some(cell.trim()).filter(|cell| !cell.is_empty()));
            Ok(Timing {
                seconds: time("seconds", seconds, TIMES)?,
                worst: time("worst_seconds", worst, TIMES)?,
                cpu: time("cpu_seconds", cpu, COARSE_TIMES)?,
                device: device.map(|device| time("device_seconds", device, COARSE_TIMES)).transpose()?,
                faults: faults.map(|faults| amount("page_faults", faults)).transpose()?,
                transfers: transfers.map(|count| amount("transfers", count)).transpose()?.map(|count| count as u32),
                backing: backing.map(Backing::parse).transpose()?,
            })
        } else {
            Err(ProblemKind::parse(status)?.because(text::from_cell(note)))
        };
        Ok(Row { round: round as u32, case: series.at(Bytes(size)), outcome })
    }
}

fn time(column: &str, cell: &str, possible: RangeInclusive<f64>) -> Result<Seconds> {
    match sheet::number(cell) {
        Some(seconds) if possible.contains(&seconds) => Ok(Seconds(seconds)),
        Some(0.0) => bail!("`{column}` is {cell:?}, but no transfer takes no time. Save it with all its digits"),
        Some(_) => bail!("`{column}` is {cell:?}, which is no possible time"),
        None => bail!("`{column}` is {cell:?}, but an `ok` row needs a number there"),
    }
}

fn amount(column: &str, cell: &str) -> Result<f64> {
    let amount = sheet::number(cell).filter(|amount| (0.0..=1e9).contains(amount));
    amount.with_context(|| format!("`{column}` is {cell:?}, which is no count"))
}
