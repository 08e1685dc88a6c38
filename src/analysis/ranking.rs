//! Which of several runs is the fastest at each size, each with the way that is advised for it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{advice::Contest, summary::Summary};
use crate::{
    case::{Job, Variant},
    units::{Bytes, Seconds},
};

/// Two runs of one device often differ by this factor, so a smaller lead is none.
pub const LEVEL_WITHIN: f64 = 1.1;

/// One job and variant, at the sizes at which every run has advice.
pub struct Ranking {
    pub job: Job,
    pub variant: Variant,
    pub sizes: Vec<Times>,
}

/// Each run's time at one size.
pub struct Times {
    pub size: Bytes,
    seconds: Vec<Seconds>,
}

impl Ranking {
    /// Where the runs share a contest that covers all that a program pays for, the other contests are left out.
    pub fn all(runs: &[&Summary]) -> Vec<Self> {
        let contests = runs.iter().flat_map(|summary| Contest::all(summary));
        let by_situation = contests.into_group_map_by(|contest| (contest.job, contest.variant));
        let shared = by_situation.into_values().filter(|contests| contests.len() == runs.len());
        let rankings = shared.map(|contests| (contests[0].includes_full_kernel(), Self::of(&contests)));
        let rankings = rankings.filter(|(_, ranking)| !ranking.sizes.is_empty());
        let preferred = rankings.max_set_by_key(|&(is_complete, _)| is_complete);
        preferred
            .into_iter()
            .map(|(_, ranking)| ranking)
            .sorted_by_key(|ranking| (ranking.job, ranking.variant))
            .collect()
    }

    fn of(contests: &[Contest]) -> Self {
        let runs = contests.iter().map(advised_times).collect_vec();
        let sizes = runs[0].keys().filter_map(|&size| {
            Some(Times { size, seconds: runs.iter().map(|times| times.get(&size).copied()).collect::<Option<_>>()? })
        });
        Self { job: contests[0].job, variant: contests[0].variant, sizes: sizes.collect() }
    }
}

fn advised_times(contest: &Contest) -> BTreeMap<Bytes, Seconds> {
    let times = contest
        .sizes
        .iter()
        .filter_map(|&size| Some((size, contest.figure(contest.choice_at(size).series.at(size))?.seconds)));
    times.collect()
}

impl Times {
    /// The indices of the fastest run and of those that are level with it.
    pub fn leaders(&self) -> Vec<usize> {
        let fastest = self.fastest();
        self.seconds.iter().positions(|time| time.0 <= fastest * LEVEL_WITHIN).collect()
    }

    /// How many times as fast as the best of the others the fastest run is. `None` if all are level.
    pub fn lead(&self) -> Option<f64> {
        let fastest = self.fastest();
        let factors = self.seconds.iter().map(|time| time.0 / fastest);
        factors.filter(|&factor| factor > LEVEL_WITHIN).min_by(f64::total_cmp)
    }

    fn fastest(&self) -> f64 {
        self.seconds.iter().map(|time| time.0).fold(f64::INFINITY, f64::min)
    }

    pub fn speed_over_first(&self, run: usize) -> f64 {
        self.seconds[0].0 / self.seconds[run].0
    }
}
