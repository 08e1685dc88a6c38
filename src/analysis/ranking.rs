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
    let choices = contest.choices();
    let times = contest.sizes.iter().filter_map(|&size| {
        let choice = choices.iter().find(|choice| (choice.from..=choice.to).contains(&size))?;
        Some((size, contest.figure(choice.series.at(size))?.seconds))
    });
    times.collect()
}

impl Times {
    /// The index of the fastest run, unless the next is level with it.
    pub fn leader(&self) -> Option<usize> {
        self.seconds.iter().position_min_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| self.lead() > LEVEL_WITHIN)
    }

    /// How many times as fast as the next the fastest run is.
    pub fn lead(&self) -> f64 {
        let mut times = self.seconds.iter().map(|time| time.0).sorted_by(f64::total_cmp);
        times.next_tuple().map_or(1.0, |(fastest, next)| next / fastest)
    }

    pub fn speed_over_first(&self, run: usize) -> f64 {
        self.seconds[0].0 / self.seconds[run].0
    }
}
