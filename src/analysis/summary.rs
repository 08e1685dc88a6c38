//! From rounds to one figure for each case.

use std::{
    collections::{BTreeMap, btree_map::Range},
    ops::RangeInclusive,
};

use itertools::Itertools;
use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    statistics::Statistics,
};

pub use crate::store::FEWEST_ROUNDS;
use crate::{
    case::{Backing, Case, Problem, Series, Timing},
    store::Row,
    units::{Bytes, GbPerS, Seconds},
};

/// Each case's figure, or the gravest problem that it had in any round.
pub type Summary = BTreeMap<Case, Result<Figure, Problem>>;

#[derive(Clone, Debug)]
pub struct Figure {
    /// Each round's time, by round.
    pub rounds: BTreeMap<u32, Seconds>,
    /// The geometric mean of the rounds.
    pub seconds: Seconds,
    /// The 95% interval of `seconds` within this run. One round has none.
    pub interval: Option<(Seconds, Seconds)>,
    /// CPU time over wall time.
    pub cores: f64,
    /// How many were timed, in all rounds. Older runs lack this and what follows.
    pub transfers: Option<u64>,
    /// The mean for one transfer.
    pub faults: Option<f64>,
    /// What lay behind the mapped pointer, if that was the same in every round.
    pub backing: Option<Backing>,
}

impl Figure {
    fn of(rounds: &[(u32, &Timing)]) -> Self {
        let logs: Vec<f64> = rounds.iter().map(|(_, timing)| timing.seconds.0.ln()).collect();
        let count = logs.len() as f64;
        let seconds = Seconds((&logs).mean().exp());
        let interval = StudentsT::new(0.0, 1.0, count - 1.0).ok().map(|t| {
            let factor = (t.inverse_cdf(0.975) * (&logs).std_dev() / count.sqrt()).exp();
            (seconds / factor, seconds * factor)
        });
        Self {
            rounds: rounds.iter().map(|&(round, timing)| (round, timing.seconds)).collect(),
            seconds,
            interval,
            cores: rounds.iter().map(|(_, timing)| timing.cpu.0 / timing.seconds.0).mean(),
            transfers: rounds.iter().map(|(_, timing)| timing.transfers.map(u64::from)).sum(),
            faults: rounds.iter().map(|(_, timing)| Some(timing.faults? / count)).sum(),
            backing: rounds.iter().map(|(_, timing)| timing.backing).all_equal_value().ok().flatten(),
        }
    }

    pub fn cpu(&self) -> Seconds {
        self.seconds * self.cores
    }

    pub fn bandwidth(&self, case: Case) -> Option<GbPerS> {
        Some(case.payload()?.per(self.seconds))
    }

    /// Low, then high.
    pub fn bandwidth_interval(&self, case: Case) -> Option<(GbPerS, GbPerS)> {
        let (payload, (fastest, slowest)) = (case.payload()?, self.interval?);
        Some((payload.per(slowest), payload.per(fastest)))
    }
}

pub fn summarise(rows: &[Row]) -> Summary {
    let mut by_case = BTreeMap::<Case, Vec<&Row>>::new();
    for row in rows {
        by_case.entry(row.case).or_default().push(row);
    }
    by_case.into_iter().map(|(case, rows)| (case, summarise_case(&rows))).collect()
}

/// A series' cases, by size.
pub fn cases_of(summary: &Summary, series: Series) -> Range<'_, Case, Result<Figure, Problem>> {
    summary.range(series.at(Bytes(0))..=series.at(Bytes(u64::MAX)))
}

/// A series' figures, by size.
pub fn figures_of(summary: &Summary, series: Series) -> impl DoubleEndedIterator<Item = (Bytes, &Figure)> {
    figures_in(summary, series, Bytes(0)..=Bytes(u64::MAX))
}

pub fn figures_in(
    summary: &Summary,
    series: Series,
    sizes: RangeInclusive<Bytes>,
) -> impl DoubleEndedIterator<Item = (Bytes, &Figure)> {
    let cases = summary.range(series.at(*sizes.start())..=series.at(*sizes.end()));
    cases.filter_map(|(case, result)| Some((case.size, result.as_ref().ok()?)))
}

pub fn figure(summary: &Summary, case: Case) -> Option<&Figure> {
    summary.get(&case)?.as_ref().ok()
}

/// The series that have a figure at some size, in order.
pub fn measured_series(summary: &Summary) -> Vec<Series> {
    summary.iter().filter(|(_, result)| result.is_ok()).map(|(case, _)| case.series).dedup().collect()
}

fn summarise_case(rows: &[&Row]) -> Result<Figure, Problem> {
    let timed: Vec<_> = rows.iter().filter_map(|row| Some((row.round, row.outcome.as_ref().ok()?))).collect();
    match disqualifying_problem(rows.iter().filter_map(|row| row.outcome.as_ref().err()), !timed.is_empty()) {
        Some(problem) => Err(problem.clone()),
        None => Ok(Figure::of(&timed)),
    }
}

/// What leaves a case without a figure. A finding in any round or run does. A limit costs only the ones that met it.
pub fn disqualifying_problem<'a>(problems: impl Iterator<Item = &'a Problem>, has_times: bool) -> Option<&'a Problem> {
    problems.min_by_key(|problem| problem.kind).filter(|problem| problem.kind.is_finding() || !has_times)
}
