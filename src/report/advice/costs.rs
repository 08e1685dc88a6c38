//! Hidden copies, fixed costs and the cost of a new buffer.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::advice::{Copying, FixedCost, MapEvidence, NewBuffer, Reason},
    case::{Backing, Flag},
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
    pub constant: String,
    pub verdict: &'static str,
    pub evidence: String,
}

impl ZeroCopy {
    pub fn new(evidence: &MapEvidence) -> Self {
        let MapEvidence { flag, copying, reason, smallest, largest, memcpy, .. } = *evidence;
        let (verdict, doubt) = match copying {
            Copying::No => ("yes, nothing is copied", ""),
            Copying::Yes => ("no, the map copies", ""),
            Copying::LikeCacheUpkeep => (
                "cannot tell",
                ". Cache upkeep and a fast copy both look like this; a new standard run has more evidence",
            ),
            Copying::TooLittleEvidence => ("cannot tell", ". It takes larger sizes, a wider range or more rounds"),
        };
        let reason = match reason {
            Reason::Time => String::new(),
            Reason::UseHostPtrIsSlower => {
                ". CL_MEM_USE_HOST_PTR takes much longer than another flag, as a copy would".into()
            }
            Reason::Backing(Backing::DeviceFile) => {
                ". The pointer lies in the GPU's own memory, so this is cache upkeep".into()
            }
            Reason::Backing(Backing::Heap) => ". The pointer lies on the heap, and not in the GPU's own memory".into(),
            Reason::Like(other) => format!(". That is about as long as with {}", flag_constant(other)),
        };
        let times = [smallest, largest].iter().dedup().map(|(size, time)| format!("{time} at {size}")).join(" and ");
        let evidence = format!("{times}, where memcpy takes {memcpy}{reason}{doubt}");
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

fn extra(&(_, fresh, reused): &(Bytes, Seconds, Seconds)) -> String {
    let sign = if fresh < reused { '-' } else { '+' };
    format!("{} ({sign}{})", times(fresh.0 / reused.0), Seconds((fresh - reused).0.abs()))
}
