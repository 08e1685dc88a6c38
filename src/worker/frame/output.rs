//! One of the buffers that each frame downloads.

use itertools::Itertools;

use super::host_memory::HostMemory;
use crate::{
    case::{Method, frame::Place},
    worker::{
        cl::Queue,
        context::CaseContext,
        error::Result,
        host::{Sink, Work},
        kernels::Kernels,
        memory::Pattern,
        method::{self, Transfer},
        resources::Access,
    },
};

pub struct Output<'a> {
    sets: Vec<Set<'a>>,
    /// What the device makes, in turn, with its checksum. There is one more than there are sets, so that a set never
    /// gets the same data twice in a row.
    results: Vec<(Pattern, u32)>,
    work: Work,
}

struct Set<'a> {
    transfer: Box<dyn Transfer + 'a>,
    memory: HostMemory,
    /// Whether the download that is under way goes to `memory`.
    fills_memory: bool,
}

impl<'a> Output<'a> {
    pub fn new(case: &'a CaseContext, place: Place, sets: usize) -> Result<Self> {
        // A kernel that writes to an imported dma-buf has put the data where it must go.
        let is_imported = place == Place::DmaBuf && case.series.method == Method::ImportDmaBuf;
        let place = if is_imported { Place::InPlace } else { place };
        let new_set = |_| {
            let transfer = method::transfer(case)?;
            let memory = HostMemory::new(&case.device.resources, place, case.size)?;
            Result::Ok(Set { transfer, memory, fills_memory: false })
        };
        let results = (0..=sets).map(|_| Pattern::random()).map(|pattern| (pattern, pattern.checksum(case.size)));
        Ok(Self {
            sets: (0..sets).map(new_set).try_collect()?,
            results: results.collect(),
            work: if place == Place::InPlace { Work::Scalar } else { Work::Array },
        })
    }

    /// Enqueues the kernel that writes every byte.
    pub fn produce(&mut self, frame: usize, queue: &Queue, kernels: &Kernels) -> Result<()> {
        let (work, (set, pattern, checksum)) = (self.work, self.parts(frame));
        set.transfer.prepare_download(&mut Sink::with_checksum(set.memory.bytes(), pattern, work, checksum))?;
        kernels.produce(queue, set.transfer.data(), pattern)
    }

    pub fn start_download(&mut self, frame: usize, queue: &Queue) -> Result<()> {
        let (work, (set, pattern, checksum)) = (self.work, self.parts(frame));
        let mut sink = Sink::with_checksum(set.memory.begin(Access::ReadWrite)?, pattern, work, checksum);
        set.transfer.start_download(queue, &mut sink)?;
        set.fills_memory = sink.has_kept_all();
        Ok(())
    }

    /// Waits for the data, and reads all of it in an ordinary loop, which checks it.
    pub fn finish_download(&mut self, frame: usize, queue: &Queue) -> Result<()> {
        let (work, (set, pattern, checksum)) = (self.work, self.parts(frame));
        let mut sink = Sink::with_checksum(set.memory.bytes(), pattern, work, checksum);
        set.transfer.finish_download(queue, &mut sink)?;
        if set.fills_memory {
            sink = Sink::with_checksum(set.memory.bytes(), pattern, Work::Scalar, checksum).filled();
        }
        sink.conclude();
        sink.check(false)?;
        set.transfer.end_download(queue)?;
        set.memory.end(Access::ReadWrite)
    }

    fn parts(&mut self, frame: usize) -> (&mut Set<'a>, Pattern, u32) {
        let ((pattern, checksum), set) = (self.results[frame % self.results.len()], frame % self.sets.len());
        (&mut self.sets[set], pattern, checksum)
    }
}
