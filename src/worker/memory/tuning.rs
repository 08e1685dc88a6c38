//! How the tuned methods are fitted to the machine.

use std::{fs, num::NonZero, thread};

use crate::{case::parse_amount, setup::Tuning, units::Bytes};

/// More add nothing: the memory or the link is the limit by then.
const MOST_CORES: usize = 16;

pub fn tuning() -> Tuning {
    let cpu = rustix::thread::sched_getcpu();
    let cache = |index: u32| {
        let size = fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/cache/index{index}/size")).ok()?;
        parse_amount(&size).ok()
    };
    // Many Arm boards do not describe their caches, and have about this much.
    let cache = cache(3).or(cache(2)).unwrap_or(Bytes::mib(2));
    let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_CORES);
    Tuning {
        // With cores to spare, the driver's threads get some.
        threads: cores - cores / 8,
        // Larger chunks save no more calls worth saving.
        chunk: Bytes::mib(4),
        // A copy that fills the cache gains nothing from it. A server's cache is shared with many other cores.
        streaming_from: cache.min(Bytes::mib(32)),
    }
}
