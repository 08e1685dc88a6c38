//! Hidden copies, fixed costs and the cost of a new buffer.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::advice::{Copying, FixedCost, MapEvidence, NewBuffer},
    case::Flag,
    report::words::{flag_constant, spread_over, times, way},
    units::{Bytes, Seconds, three_digits},
};

#[derive(Serialize)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Serialize)]
pub struct ZeroCopy {
    pub flag: Flag,
    constant: String,
    pub verdict: &'static str,
    pub evidence: String,
}

impl ZeroCopy {
    pub fn new(evidence: &MapEvidence) -> Self {
        let MapEvidence { flag, copying, smallest, largest, memcpy } = *evidence;
        let (verdict, doubt) = match copying {
            Copying::No => ("yes, nothing is copied", ""),
            Copying::Yes => ("no, the map copies", ""),
            Copying::LikeCacheUpkeep => ("cannot tell", ". Cache upkeep and a fast copy both look like this"),
            Copying::TooLittleEvidence => ("cannot tell", ". It takes larger sizes, a wider range or more rounds"),
        };
        let times = [smallest, largest].iter().dedup().map(|(size, time)| format!("{time} at {size}")).join(" and ");
        let evidence = format!("{times}, where memcpy takes {memcpy}{doubt}");
        Self { flag, constant: flag_constant(flag), verdict, evidence }
    }
}

/// A row for each method and a column for each job. A range spans the flags.
pub fn fixed(costs: &[FixedCost]) -> Table {
    let jobs = costs.iter().map(|cost| cost.job).dedup().collect_vec();
    let rows = costs.iter().map(|cost| cost.method).sorted().dedup().map(|method| {
        let cells = jobs.iter().map(|&job| {
            let cost = costs.iter().find(|cost| (cost.job, cost.method) == (job, method));
            let times = cost.into_iter().flat_map(|cost| &cost.times).map(|time| time.0 * 1e6);
            times
                .minmax()
                .into_option()
                .map_or(String::new(), |(least, most)| [least, most].map(three_digits).iter().dedup().join("-") + " µs")
        });
        [method.to_string()].into_iter().chain(cells).collect()
    });
    Table {
        rows: rows.collect(),
        header: ["method".into()].into_iter().chain(jobs.iter().map(|j| j.to_string())).collect(),
    }
}

pub fn new_buffers(costs: &[NewBuffer]) -> Table {
    let sizes = costs.iter().flat_map(|cost| &cost.times).map(|&(size, ..)| size).sorted().dedup().collect_vec();
    let sizes = spread_over(&sizes, 3);
    let rows = costs.iter().map(|cost| {
        let cell = |&size: &Bytes| cost.times.iter().find(|times| times.0 == size).map_or(String::new(), extra);
        [way(cost.fresh), way(cost.reused)].into_iter().chain(sizes.iter().map(cell)).collect()
    });
    let header = ["new".into(), "reused".into()].into_iter().chain(sizes.iter().map(Bytes::to_string));
    Table { header: header.collect(), rows: rows.collect() }
}

/// For the simplest method, at both ends of the sizes or at the one nearest to `size`.
pub fn new_buffer_line(costs: &[NewBuffer], size: Option<Bytes>) -> Option<String> {
    let cost = costs.first()?;
    let shown = match size {
        Some(size) => size.nearest(&cost.times, |times| times.0).into_iter().copied().collect(),
        None => spread_over(&cost.times, 2),
    };
    let costs = shown.iter().map(|times| format!("{} at {}", extra(times), times.0)).join(" and ");
    Some(format!("A new buffer for each frame, against reusing one ({}): {costs}.", way(cost.fresh)))
}

fn extra(&(_, fresh, reused): &(Bytes, Seconds, Seconds)) -> String {
    let sign = if fresh < reused { '-' } else { '+' };
    format!("{} ({sign}{})", times(fresh.0 / reused.0), Seconds((fresh - reused).0.abs()))
}
