//! The memory that cases use, within the budget. It is kept from one case for the next, since page faults would
//! otherwise take half of a round.

mod buffer;
mod dma_buf;
mod hardware_buffer;
mod pool;
mod ring;
mod shared_memory;

use std::cell::Cell;

pub use buffer::{Buffer, Pinned, flag_bits};
use cl3::ext::cl_mem_flags;
pub use dma_buf::DmaBuf;
pub use hardware_buffer::HardwareBuffer;
use pool::Idle;
pub use pool::{Pool, Pooled};
pub use ring::Ring;
pub use shared_memory::{Access, SharedMemory};

use super::{
    cl::{Image, Svm},
    error::{Error, Result},
    memory::{Arena, Budget, Claim, Layout, Pages, free_memory},
};
use crate::{case::ProblemKind, protocol::Settings, setup::Device, units::Bytes};

/// Idle memory is given back before the worker takes more than this, which leaves a 4 GiB board room for the rest.
const MOST_WITH_IDLE_MEMORY: Bytes = Bytes::mib(1600);

/// Sources and sinks have memory of their own, since a sink overwrites what a source relies on.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Source,
    Sink,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ArenaKey {
    pub role: Role,
    pub pinned: bool,
    pub layout: Layout,
    pub length: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ObjectKey {
    pub flags: cl_mem_flags,
    pub size: usize,
}

/// A memory object, with its share of the budgets.
#[derive(derive_more::Deref)]
pub struct Claimed<T> {
    #[deref]
    object: T,
    _claims: [Claim; 2],
}

impl<T> Claimed<T> {
    pub fn new(object: T, _claims: [Claim; 2]) -> Self {
        Self { object, _claims }
    }
}

/// Where a pool's key is a number, it is the size.
#[derive(Default)]
pub struct Pools {
    pub buffers: Pool<ObjectKey, Buffer>,
    pub images: Pool<ObjectKey, Claimed<Image>>,
    pub svm: Pool<ObjectKey, Claimed<Svm>>,
    pub arrays: Pool<usize, Pages>,
    pub pinned_arrays: Pool<usize, Pinned>,
    pub dma_bufs: Pool<usize, DmaBuf>,
    pub hardware_buffers: Pool<usize, HardwareBuffer>,
    pub arenas: Pool<ArenaKey, Arena>,
    // These two serve many sizes.
    pub shared_arenas: Pool<ArenaKey, Arena>,
    pub staging: Pool<usize, Ring>,
}

impl Pools {
    fn of_one_size(&self) -> [&dyn Idle; 8] {
        let Self {
            buffers,
            images,
            svm,
            arrays,
            pinned_arrays,
            dma_bufs,
            hardware_buffers,
            arenas,
            shared_arenas: _,
            staging: _,
        } = self;
        [buffers, images, svm, arrays, pinned_arrays, dma_bufs, hardware_buffers, arenas]
    }

    fn all(&self) -> impl Iterator<Item = &dyn Idle> {
        self.of_one_size().into_iter().chain([&self.shared_arenas as &dyn Idle, &self.staging])
    }

    pub fn is_empty(&self) -> bool {
        self.all().all(|pool| pool.idle_since().is_none())
    }

    pub fn clear(&self) {
        self.all().for_each(Idle::clear);
    }

    /// Keeps only what serves many sizes.
    pub fn clear_one_size(&self) {
        self.of_one_size().into_iter().for_each(Idle::clear);
    }

    /// Says whether there was anything.
    fn drop_longest_idle(&self) -> bool {
        let pools = self.all().filter(|pool| pool.idle_since().is_some());
        pools.min_by_key(|pool| pool.idle_since()).map(Idle::drop_longest_idle).is_some()
    }
}

pub struct Resources {
    pub pools: Pools,
    /// How many memory objects have been made.
    pub objects_made: Cell<u64>,
    host: Budget,
    device: Budget,
    largest_buffer: Bytes,
}

impl Resources {
    pub fn new(device: &Device, settings: &Settings) -> Result<Self> {
        // The rest is left to the driver and to other programs.
        let free = free_memory().map(|free| ("memory that can be spared", free / 4 * 3));
        let allowed = settings.max_memory.map(|most| ("memory that --max-memory allows", most));
        let (name, limit) = free.into_iter().chain(allowed).min_by_key(|&(_, limit)| limit).ok_or_else(|| {
            ProblemKind::Failed.because("cannot read /proc/meminfo to see how much memory is free; give --max-memory")
        })?;
        let sharers = if settings.has_partner { 2 } else { 1 };
        Ok(Self {
            pools: Pools::default(),
            objects_made: Cell::new(0),
            host: Budget::new(name, limit / sharers),
            device: Budget::new("the device's memory", device.global_memory / sharers),
            largest_buffer: device.largest_buffer,
        })
    }

    pub fn claim_host(&self, size: usize) -> Result<Claim> {
        let most = self.host.limit().min(MOST_WITH_IDLE_MEMORY);
        while self.host.used() + Bytes(size as u64) > most && self.pools.drop_longest_idle() {}
        Ok(self.host.claim(size)?)
    }

    /// Room for a memory object. It takes host memory on any device: as itself on unified memory, and otherwise as
    /// the copy that a map shows.
    pub fn claim_object(&self, size: usize) -> Result<[Claim; 2]> {
        if Bytes(size as u64) > self.largest_buffer {
            let note = format!("needs more than the device's largest buffer, {}", self.largest_buffer);
            return Err(Error::new(ProblemKind::NoMemory, note));
        }
        self.objects_made.update(|count| count + 1);
        Ok([self.claim_host(size)?, self.device.claim(size)?])
    }

    pub fn pages(&self, size: usize) -> Result<Pages> {
        Ok(Pages::new(self.claim_host(size)?)?)
    }

    /// Pages that earlier cases may have used.
    pub fn array(&self, size: usize) -> Result<Pooled<usize, Pages>> {
        self.pools.arrays.take(size, || self.pages(size))
    }
}
