//! What a reader must know before acting on a choice, and what a run has left out.

use super::{
    choice::{Choice, Outcome},
    contest::Contest,
    ordinary_loop::{self, OrdinaryLoop, SlowLoop},
    rivals::{broken_ways, way},
};
use crate::{
    analysis::verdict::has_impossible_cpu_times,
    case::{FIRST_REVISION, Job, Method, Series, Variant},
    store::Environment,
};

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumDiscriminants)]
#[strum_discriminants(derive(PartialOrd, Ord))]
pub enum Reservation {
    /// The plain calls gave wrong data, so there is nothing to quote a gain against.
    BrokenBaseline,
    SlowLoop(SlowLoop),
    /// The size lies outside what was measured.
    Extrapolated,
    /// The choice works in mapped memory, where only wide loads and stores were measured.
    LoopNotMeasured,
    /// The baseline was a non-blocking read and a finish. A blocking read can be faster, so a gain is an upper bound.
    NonBlockingBaseline,
    /// No kernel that uses every byte was on the clock.
    HandOverOnly,
    TooNoisy,
}

impl Contest<'_> {
    pub fn reservations(&self, choice: &Choice, environment: &Environment) -> Vec<Reservation> {
        let baseline = self.baseline();
        let is_broken = broken_ways(self.summary).contains(&way(baseline));
        let quotes_a_gain = choice.series != baseline && !choice.speedups.is_empty();
        let conditions = [
            (is_broken, Reservation::BrokenBaseline),
            (self.holds_for_an_ordinary_loop(choice) == Some(false), Reservation::LoopNotMeasured),
            (quotes_a_gain && !download_baseline_blocks(baseline, environment), Reservation::NonBlockingBaseline),
            (self.job.is_one_way() && !self.variant.options().whole_kernel, Reservation::HandOverOnly),
            (!choice.rivals_that_are(Outcome::TooNoisy).is_empty(), Reservation::TooNoisy),
        ];
        let slow_loops = self.slow_loops.iter().copied().map(Reservation::SlowLoop);
        slow_loops
            .chain(conditions.into_iter().filter_map(|(holds, reservation)| holds.then_some(reservation)))
            .collect()
    }

    /// False for a run whose CPU times cannot be true.
    pub fn can_compare_cpu_times(&self, environment: &Environment) -> bool {
        !has_impossible_cpu_times(environment, self.summary)
    }

    /// Whether that is shown. `None` unless the host works in place.
    pub fn holds_for_an_ordinary_loop(&self, choice: &Choice) -> Option<bool> {
        let holds = || ordinary_loop::judge(self.summary, choice.series) == OrdinaryLoop::Holds;
        (self.variant == Variant::InPlace).then(holds)
    }
}

/// False only for a baseline that downloads, in a run from before such reads blocked.
fn download_baseline_blocks(baseline: Series, environment: &Environment) -> bool {
    let (_, revision) = environment.revision(baseline);
    let downloads = matches!(baseline.job, Job::Download | Job::RoundTrip);
    !downloads || baseline.variant == Variant::Blocking || revision > FIRST_REVISION || baseline.revision() == revision
}

/// The main ways that the device offers for these contests, and that the run did not try there.
pub fn unmeasured(contests: &[Contest], environment: &Environment) -> Vec<Method> {
    let device = &environment.setup.device;
    let imports = [Method::ImportHost, Method::ImportDmaBuf, Method::ImportHardwareBuffer];
    let methods = [Method::ReadWrite, Method::Map, Method::Copy].into_iter().chain(imports);
    let offered = methods.filter(|method| method.facts().needs.is_none_or(|feature| feature.is_in(device)));
    let asked = || contests.iter().filter(|contest| contest.job.is_one_way() && contest.includes_full_kernel());
    let was_tried = |contest: &Contest, method| {
        let mut tried = contest.summary.keys().map(|case| case.series);
        tried
            .any(|series| (series.job, series.method) == (contest.job, method) && series.variant.options().whole_kernel)
    };
    offered.filter(|&method| asked().any(|contest| !was_tried(contest, method))).collect()
}
