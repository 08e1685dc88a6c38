//! A run as verdicts see it.

use std::collections::BTreeMap;

use statrs::statistics::Statistics;

use super::Measure;
use crate::{
    analysis::summary::{Figure, Summary, summarise},
    case::{Case, Series, Timing},
    store::{Environment, Run},
    units::Bytes,
};

/// The CPU's clock may not tick at all while a thread waits, and zero has no logarithm.
const FEWEST_CORES: f64 = 0.01;
/// Linux adds other threads' time at each tick, so a true figure can lie somewhat above the number of cores.
const CPU_CLOCK_ERROR: f64 = 1.5;

#[derive(Clone, Debug)]
pub struct Evidence {
    pub name: String,
    pub environment: Environment,
    pub summary: Summary,
    /// The rounds in which a case was timed, even if it failed in others.
    pub timed: BTreeMap<Case, Vec<Round>>,
    /// The highest number of any such round.
    pub last_round: u32,
    pub has_impossible_cpu_times: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Round {
    pub number: u32,
    /// The logarithm of each of [`Measure::ALL`].
    pub logs: [f64; Measure::ALL.len()],
}

impl Round {
    fn of(number: u32, &Timing { seconds, worst, cpu, .. }: &Timing) -> Self {
        let values = Measure::ALL.map(|measure| match measure {
            Measure::Time => seconds.0,
            Measure::Cpu => (cpu.0 / seconds.0).max(FEWEST_CORES),
            Measure::Stall => worst.0 / seconds.0,
        });
        Self { number, logs: values.map(f64::ln) }
    }
}

impl Evidence {
    pub fn of(run: &Run) -> Self {
        let mut timed = BTreeMap::<Case, Vec<Round>>::new();
        for row in &run.rows {
            if let Ok(timing) = &row.outcome {
                timed.entry(row.case).or_default().push(Round::of(row.round, timing));
            }
        }
        let summary = summarise(&run.rows);
        Self {
            name: run.name.clone(),
            environment: run.environment.clone(),
            has_impossible_cpu_times: has_impossible_cpu_times(&run.environment, &summary),
            last_round: timed.values().flatten().map(|round| round.number).max().unwrap_or(0),
            summary,
            timed,
        }
    }

    /// The most rounds that any case has a figure in.
    pub fn rounds(&self) -> usize {
        self.summary.values().flatten().map(|figure| figure.rounds.len()).max().unwrap_or(0)
    }

    /// Those that were planned, and those that were measured. Most come twice.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.environment.cases.iter().chain(self.summary.keys()).copied()
    }

    /// How many cases gave wrong data, an error, a crash or a time-out.
    pub fn findings(&self) -> usize {
        self.summary.values().filter(|outcome| outcome.as_ref().is_err_and(|problem| problem.kind.is_finding())).count()
    }

    pub fn figure(&self, case: Case) -> Option<&Figure> {
        self.summary.get(&case)?.as_ref().ok()
    }

    pub fn has_timed(&self, series: Series) -> bool {
        self.timed.range(series.at(Bytes(0))..).next().is_some_and(|(case, _)| case.series == series)
    }

    /// Whether `ab` measured the two turn by turn.
    pub fn is_partner_of(&self, other: &Self) -> bool {
        self.environment.partner.as_ref() == Some(&other.name) && other.environment.partner.as_ref() == Some(&self.name)
    }
}

/// Version 0.1.0 recorded more CPU time than the cores could give, on drivers whose threads keep running.
pub fn has_impossible_cpu_times(environment: &Environment, summary: &Summary) -> bool {
    // Later versions record their series' revisions, and read each thread's own clock.
    let is_of_first_version = environment.revisions.is_empty();
    let exceeds = |cores: usize| summary.values().flatten().any(|figure| figure.cores > CPU_CLOCK_ERROR * cores as f64);
    is_of_first_version && environment.setup.machine.cpus.as_deref().and_then(count_cores).is_some_and(exceeds)
}

/// In a list such as `0,4-7`.
fn count_cores(list: &str) -> Option<usize> {
    let count = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(usize::from(last.parse::<u16>().ok()?.checked_sub(first.parse().ok()?)?) + 1)
    };
    list.split(',').map(count).sum()
}

/// Old time over new time, each the geometric mean of its runs. There is none if they measured it in different ways.
pub fn speed(old: &[&Evidence], new: &[&Evidence], case: Case) -> Option<f64> {
    let revision = new.iter().rfind(|run| run.figure(case).is_some())?.environment.revision(case.series);
    let time = |runs: &[&Evidence]| {
        let alike = runs.iter().filter(|run| run.environment.revision(case.series) == revision);
        alike.filter_map(|run| Some(run.figure(case)?.seconds.0)).geometric_mean()
    };
    Some(time(old) / time(new)).filter(|speed| speed.is_finite())
}
