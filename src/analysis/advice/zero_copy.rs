//! Whether a map copies. The first evidence is how the time of a bare map and unmap grows with size, next to
//! `memcpy`. On unified memory, cache upkeep and a fast copy can grow alike, and then two more kinds decide.

use itertools::Itertools;

use super::ratio::Ratio;
use crate::{
    analysis::summary::{Summary, figure, figures_of, measured_series},
    case::{Backing, Flag, Job, Series},
    setup::{Device, DeviceKind},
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
/// Two maps that both copy, or both do not, differ in time by less than this.
const ANOTHER_KIND_OF_WORK: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copying {
    No,
    Yes,
    /// The time grows with size, as it would from cache upkeep and from a fast copy alike.
    LikeCacheUpkeep,
    /// A copy of these sizes could hide in the fixed cost, or in the noise.
    TooLittleEvidence,
}

/// What decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Time,
    /// `use-host-ptr`, which Arm documents as copying, takes much longer than another flag.
    UseHostPtrIsSlower,
    Backing(Backing),
    /// It takes about as long as this flag, which is decided.
    Like(Flag),
}

#[derive(Clone, Debug)]
pub struct MapEvidence {
    pub flag: Flag,
    pub copying: Copying,
    pub reason: Reason,
    /// The smallest size, and the time to map it.
    pub smallest: (Bytes, Seconds),
    pub largest: (Bytes, Seconds),
    /// Of the largest size.
    pub memcpy: Seconds,
    series: Series,
    backing: Option<Backing>,
}

impl MapEvidence {
    /// Whether its time is shown to grow with size.
    fn grows(&self) -> bool {
        matches!(self.copying, Copying::Yes | Copying::LikeCacheUpkeep)
    }
}

pub fn map_evidence(summary: &Summary, device: &Device) -> Vec<MapEvidence> {
    let calls = measured_series(summary).into_iter().filter(|series| series.job == Job::MapCall);
    let by_time = calls.filter_map(|series| by_time(summary, series, device)).collect_vec();
    let decide = |map: &MapEvidence| {
        let is_undecided = matches!(map.copying, Copying::LikeCacheUpkeep | Copying::TooLittleEvidence);
        let other = (is_undecided && device.unified_memory).then(|| by_other_evidence(map, &by_time, summary, device));
        let (copying, reason) = other.flatten().unwrap_or((map.copying, map.reason));
        MapEvidence { copying, reason, ..*map }
    };
    by_time.iter().map(decide).collect()
}

fn by_time(summary: &Summary, series: Series, device: &Device) -> Option<MapEvidence> {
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
    Some(MapEvidence {
        flag: series.flag,
        copying,
        reason: Reason::Time,
        smallest: (least, small.seconds),
        largest: (most, large.seconds),
        memcpy: memcpy.seconds,
        series,
        backing: large.backing,
    })
}

fn by_other_evidence(
    map: &MapEvidence,
    all: &[MapEvidence],
    summary: &Summary,
    device: &Device,
) -> Option<(Copying, Reason)> {
    let at_largest = |of: &MapEvidence| figure(summary, of.series.at(map.largest.0));
    let is_much_slower = |slow: &MapEvidence, fast: &MapEvidence| {
        let ratio = Ratio::of(at_largest(slow).zip(at_largest(fast)));
        slow.grows() && ratio.is_some_and(|ratio| ratio.interval().0 > ANOTHER_KIND_OF_WORK)
    };
    let mut others = all.iter().filter(|other| other.flag != map.flag);
    if map.flag != Flag::UseHostPtr {
        let could_be_upkeep = map.grows() || map.largest.1 < map.memcpy * AS_SLOW_AS_A_COPY;
        return match others.find(|other| other.flag == Flag::UseHostPtr) {
            Some(wrapping) if could_be_upkeep && is_much_slower(wrapping, map) => {
                Some((Copying::No, Reason::UseHostPtrIsSlower))
            }
            _ if map.grows() => Some((by_backing(map, device)?, Reason::Backing(map.backing?))),
            _ => None,
        };
    }
    // Its pointer is always the caller's memory, so its own backing says nothing.
    if !map.grows() {
        return None;
    }
    if others.clone().any(|other| is_much_slower(map, other)) {
        return Some((Copying::Yes, Reason::UseHostPtrIsSlower));
    }
    others.filter(|other| !is_much_slower(other, map)).find_map(|other| {
        let copying = match other.copying {
            Copying::LikeCacheUpkeep => by_backing(other, device)?,
            Copying::Yes => Copying::Yes,
            Copying::No | Copying::TooLittleEvidence => return None,
        };
        Some((copying, Reason::Like(other.flag)))
    })
}

/// A GPU's own buffers are mappings of its device file. A CPU device keeps them on the heap.
fn by_backing(map: &MapEvidence, device: &Device) -> Option<Copying> {
    match map.backing? {
        Backing::DeviceFile => Some(Copying::No),
        Backing::Heap => (device.kind != DeviceKind::Cpu).then_some(Copying::Yes),
    }
}
