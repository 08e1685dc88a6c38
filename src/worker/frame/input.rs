//! One of the buffers that each frame uploads.

use itertools::Itertools;

use super::host_memory::HostMemory;
use crate::{
    case::{Method, frame::Place},
    worker::{
        cl::Queue,
        context::CaseContext,
        error::Result,
        host::{Source, Work},
        kernels::Kernels,
        memory::Pattern,
        method::{self, Transfer},
        resources::Access,
    },
};

/// Frames come from a ring, as a camera's do. It is one longer than there are sets of buffers, so that a set never
/// gets the same data twice in a row.
pub struct Input<'a> {
    /// One for each set of buffers. Imported frames have one each.
    transfers: Vec<Box<dyn Transfer + 'a>>,
    patterns: Vec<Pattern>,
    /// Empty where the camera's dma-bufs are imported, and so nothing moves.
    ring: Vec<HostMemory>,
    work: Work,
}

impl<'a> Input<'a> {
    pub fn new(case: &'a CaseContext, place: Place, sets: usize) -> Result<Self> {
        let patterns = (0..=sets).map(|_| Pattern::random()).collect_vec();
        let work = if place == Place::InPlace { Work::Scalar } else { Work::Array };
        let (mut transfers, mut ring) = (Vec::new(), Vec::new());
        if place == Place::DmaBuf && case.series.method == Method::ImportDmaBuf {
            let mut unused = case.device.resources.array(case.size)?;
            for &pattern in &patterns {
                let mut frame = method::transfer(case)?;
                frame.upload(&case.queue, &mut Source::new(&mut unused, pattern, Work::InPlace))?;
                transfers.push(frame);
            }
        } else {
            transfers = (0..sets).map(|_| method::transfer(case)).try_collect()?;
            for pattern in &patterns {
                let mut memory = HostMemory::new(&case.device.resources, place, case.size)?;
                pattern.fill(memory.begin(Access::Write)?);
                memory.end(Access::Write)?;
                ring.push(memory);
            }
        }
        Ok(Self { transfers, patterns, ring, work })
    }

    pub fn upload(&mut self, frame: usize, queue: &Queue) -> Result<()> {
        let (slot, transfer) = self.indices(frame);
        // A program that computes its input uses one array again and again, as it does the buffer.
        let Some(memory) = self.ring.get_mut(if self.work == Work::Array { slot } else { transfer }) else {
            return Ok(());
        };
        let mut source = Source::new(memory.begin(Access::Read)?, self.patterns[slot], self.work);
        self.transfers[transfer].upload(queue, &mut source)
    }

    /// Enqueues the kernel that compares every byte.
    pub fn consume(&self, frame: usize, queue: &Queue, kernels: &Kernels) -> Result<()> {
        let (slot, transfer) = self.indices(frame);
        kernels.consume(queue, self.transfers[transfer].data(), self.patterns[slot], true)
    }

    /// Gives the frame back to the camera, once its upload has completed.
    pub fn release(&mut self, frame: usize) -> Result<()> {
        let (slot, _) = self.indices(frame);
        self.ring.get_mut(slot).map_or(Ok(()), |memory| memory.end(Access::Read))
    }

    /// In the ring, and among the transfers.
    fn indices(&self, frame: usize) -> (usize, usize) {
        (frame % self.patterns.len(), frame % self.transfers.len())
    }
}
