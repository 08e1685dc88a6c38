//! What is paid besides moving the bytes.

use itertools::Itertools;

use super::contest::Contest;
use crate::{
    case::{Job, Method, Series, Variant},
    units::{Bytes, Seconds},
};

/// Copying this much takes about a microsecond, which is little beside any call into a driver.
const NEARLY_EMPTY: Bytes = Bytes::kib(16);

/// The time of the smallest transfer.
#[derive(Clone, Debug)]
pub struct FixedCost {
    pub job: Job,
    pub method: Method,
    /// One for each flag.
    pub times: Vec<Seconds>,
}

/// Each method is taken in the variant that adds least to it. Empty unless a small size was measured.
pub fn fixed_costs(contests: &[Contest]) -> Vec<FixedCost> {
    let single = contests.iter().filter(|contest| contest.job.is_one_way() || contest.job == Job::OnDevice);
    let reusing = single.filter(|contest| contest.variant == Variant::Plain || contest.includes_full_kernel());
    let costs = reusing.filter(|contest| contest.sizes[0] <= NEARLY_EMPTY).flat_map(|contest| {
        let own = contest.rivals.iter().copied().filter(|series| series.variant == contest.variant).collect_vec();
        let costs = own.chunk_by(|a, b| a.method == b.method).map(|flags| FixedCost {
            job: contest.job,
            method: flags[0].method,
            times: flags
                .iter()
                .filter_map(|series| Some(contest.figure(series.at(contest.sizes[0]))?.seconds))
                .collect(),
        });
        costs.collect_vec()
    });
    costs.filter(|cost| !cost.times.is_empty()).unique_by(|cost| (cost.job, cost.method)).collect()
}

/// A buffer made for one frame, against one that is kept.
#[derive(Clone, Debug)]
pub struct NewBuffer {
    pub fresh: Series,
    /// The same method and flag, or the baseline for those that only exist with a new buffer.
    pub reused: Series,
    /// By size: the time with a new buffer, then with a reused one. Never empty.
    pub times: Vec<(Bytes, Seconds, Seconds)>,
}

pub fn new_buffer_costs(contests: &[Contest]) -> Vec<NewBuffer> {
    let pairs = contests.iter().cartesian_product(contests).filter(|(fresh, reusing)| {
        fresh.job == reusing.job && (fresh.variant, reusing.variant) == (Variant::Fresh, Variant::EndToEnd)
    });
    let costs = pairs.flat_map(|(contest, reusing)| {
        contest.rivals.iter().map(|&fresh| {
            let twin = Series { variant: reusing.variant, ..fresh };
            let reused = if reusing.rivals.contains(&twin) { twin } else { reusing.baseline() };
            let time = |series: Series, size| Some(contest.figure(series.at(size))?.seconds);
            let times = contest.sizes.iter().filter_map(|&size| Some((size, time(fresh, size)?, time(reused, size)?)));
            NewBuffer { fresh, reused, times: times.collect() }
        })
    });
    costs.filter(|cost| !cost.times.is_empty()).collect()
}
