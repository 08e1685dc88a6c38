//! What the cases of a worker share: the device's limits, the memory budgets, kept memory and threads.

use super::memory::{Budget, Claim, Crew, Shelf, free_memory, tuning};
use crate::{
    case::ProblemKind,
    protocol::{Reply, Settings},
    setup::Device,
    units::Bytes,
};

pub struct Stock {
    pub device: Device,
    pub host_memory: Budget,
    device_memory: Budget,
    /// For what only cases of the current size can use.
    pub this_size: Shelf,
    pub any_size: Shelf,
    pub crew: Crew,
}

impl Stock {
    pub fn new(device: Device, settings: &Settings) -> Reply<Self> {
        // The rest is left to the driver and to other programs.
        let free = free_memory().map(|free| ("memory that can be spared", free / 4 * 3));
        let allowed = settings.max_memory.map(|most| ("memory that --max-memory allows", most));
        let (name, limit) = free.into_iter().chain(allowed).min_by_key(|&(_, limit)| limit).ok_or_else(|| {
            ProblemKind::Failed.because("cannot read /proc/meminfo to see how much memory is free; give --max-memory")
        })?;
        let sharers = if settings.has_partner { 2 } else { 1 };
        Ok(Self {
            host_memory: Budget::new(name, limit / sharers),
            device_memory: Budget::new("the device's memory", device.global_memory / sharers),
            device,
            this_size: Shelf::default(),
            any_size: Shelf::default(),
            crew: Crew::new(tuning())?,
        })
    }

    /// Room for a memory object. It takes host memory on any device: as itself on unified memory, and otherwise as
    /// the copy that a map shows.
    pub fn claim(&self, size: usize) -> Reply<[Claim; 2]> {
        let largest = self.device.largest_buffer;
        if Bytes(size as u64) > largest {
            return Err(
                ProblemKind::NoMemory.because(format!("needs more than the device's largest buffer, {largest}"))
            );
        }
        Ok([self.host_memory.claim(size)?, self.device_memory.claim(size)?])
    }
}
