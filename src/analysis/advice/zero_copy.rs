//! Whether a map copies, from how the time of a bare map and unmap grows with size, next to `memcpy`.

use super::ratio::Ratio;
use crate::{
    analysis::summary::{Summary, figure, figures_of, measured_series},
    case::{Flag, Job, Series},
    setup::Device,
    units::{Bytes, Seconds},
};

// Shares of the time of `memcpy`. Published Mali-G610 figures put a map that only cleans caches at 0.15 to 0.2.
/// No copy within one memory is this fast.
const TOO_FAST_TO_COPY: f64 = 0.1;
/// A link to a device's own memory can be much faster than `memcpy`, but not this much.
const TOO_FAST_TO_SEND: f64 = 0.02;
const AS_SLOW_AS_A_COPY: f64 = 0.5;
/// A smaller copy takes no longer than the fixed cost varies by.
const LARGE_ENOUGH: Bytes = Bytes::mib(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copying {
    No,
    Yes,
    /// The time grows with size, as it would from cache upkeep and from a fast copy alike.
    LikeCacheUpkeep,
    /// A copy of these sizes could hide in the fixed cost, or in the noise.
    TooLittleEvidence,
}

#[derive(Clone, Debug)]
pub struct MapEvidence {
    pub flag: Flag,
    pub copying: Copying,
    /// The smallest size, and the time to map it.
    pub smallest: (Bytes, Seconds),
    pub largest: (Bytes, Seconds),
    /// Of the largest size.
    pub memcpy: Seconds,
}

pub fn map_evidence(summary: &Summary, device: &Device) -> Vec<MapEvidence> {
    let calls = measured_series(summary).into_iter().filter(|series| series.job == Job::MapCall);
    calls.filter_map(|series| weigh(summary, series, device)).collect()
}

fn weigh(summary: &Summary, series: Series, device: &Device) -> Option<MapEvidence> {
    let (least, small) = figures_of(summary, series).next()?;
    let mut with_memcpy = figures_of(summary, series)
        .filter_map(|(size, call)| Some((size, call, figure(summary, Series::CONTROL.at(size))?)));
    let (most, large, memcpy) = with_memcpy.next_back()?;
    let share = Ratio::of([(large, memcpy)])?;
    let (low, high) = share.interval();
    let fixed = small.seconds.0 / memcpy.seconds.0;
    // The fixed cost varies too. Growth is ruled out from its lowest figure, and shown from that of the smallest size.
    let lowest = figures_of(summary, series).map(|(_, call)| call.seconds.0 / memcpy.seconds.0).fold(fixed, f64::min);
    let wide = most >= least * 8 && most >= LARGE_ENOUGH;
    let too_fast = if device.unified_memory { TOO_FAST_TO_COPY } else { TOO_FAST_TO_SEND };

    let copying = if high < too_fast || (wide && lowest < AS_SLOW_AS_A_COPY && high - lowest < too_fast) {
        Copying::No
    } else if !wide || low < 2.0 * fixed || low - fixed < too_fast / 2.0 {
        Copying::TooLittleEvidence
    } else if !device.unified_memory || share.estimate - fixed >= AS_SLOW_AS_A_COPY {
        Copying::Yes
    } else {
        Copying::LikeCacheUpkeep
    };
    let (smallest, largest) = ((least, small.seconds), (most, large.seconds));
    Some(MapEvidence { flag: series.flag, copying, smallest, largest, memcpy: memcpy.seconds })
}
