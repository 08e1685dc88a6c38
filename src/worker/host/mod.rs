//! The host's side of a transfer: where the data comes from and goes to, as the variant has it.

mod sink;
mod source;

use std::ops::DerefMut;

pub use sink::Sink;
pub use source::Source;

use super::{
    context::CaseContext,
    error::Result,
    memory::{Arena, Layout, Pages, Pattern},
    resources::{ArenaKey, Pinned, Pooled, Role},
};
use crate::case::{Array, Job};

/// What the host does with the data.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// It has the data in an array of its own, or wants it there.
    Array,
    /// It computes or reads each byte, in vectors, wherever the method lets it.
    InPlace,
    /// The same, four bytes at a time.
    Scalar,
    /// It reads only the first and the last byte.
    Ends,
}

/// The caller's arrays: one for each transfer in flight.
pub struct Host {
    memory: Memory,
    layout: Layout,
    size: usize,
    count: usize,
    work: Work,
}

enum Memory {
    /// Windows that move over an arena, so many bytes past the start of a row.
    Moving {
        arena: Pooled<ArenaKey, Arena>,
        skew: usize,
    },
    /// One array, reused just as the buffer is.
    Fixed(Pooled<usize, Pages>),
    FixedAndPinned(Pooled<usize, Pinned>),
}

impl Host {
    pub fn new(case: &CaseContext, role: Role, layout: Layout) -> Result<Self> {
        let (array, size, count) = (case.options.array, case.size, case.in_flight());
        let work = match case.series.job {
            Job::MapCall => Work::Ends,
            _ if case.options.scalar => Work::Scalar,
            _ if case.options.in_place => Work::InPlace,
            _ => Work::Array,
        };
        let memory = if array == Array::Pinned && work != Work::Array {
            Memory::FixedAndPinned(case.device.resources.pools.pinned_arrays.take(size, || case.pinned(size))?)
        } else if array == Array::Hot || work != Work::Array {
            Memory::Fixed(case.device.resources.array(size)?)
        } else {
            Memory::Moving { arena: arena(case, role, layout)?, skew: if array == Array::Misaligned { 4 } else { 0 } }
        };
        Ok(Self { memory, layout, size, count, work })
    }

    /// New data for each transfer in flight.
    pub fn sources(&mut self) -> Vec<Source<'_>> {
        let work = self.work;
        let is_hot = work == Work::Array && matches!(self.memory, Memory::Fixed(_));
        let mut sources = Vec::new();
        for (array, pattern) in self.arrays() {
            if is_hot {
                pattern.fill(array);
            }
            sources.push(Source::new(array, pattern, work));
        }
        sources
    }

    /// A place for each transfer in flight, and the new data that is to arrive there.
    pub fn sinks(&mut self) -> Vec<Sink<'_>> {
        let (layout, size, work) = (self.layout, self.size, self.work);
        self.arrays().map(|(array, _)| Sink::new(array, Pattern::random(), work).with_layout(layout, size)).collect()
    }

    pub fn source(&mut self) -> Source<'_> {
        self.sources().swap_remove(0)
    }

    pub fn sink(&mut self) -> Sink<'_> {
        self.sinks().swap_remove(0)
    }

    fn arrays(&mut self) -> impl Iterator<Item = (&mut [u8], Pattern)> {
        let (layout, size) = (self.layout, self.size);
        let (memory, pattern) = match &mut self.memory {
            Memory::Moving { arena, skew } => arena.window(layout.together(size, self.count), *skew),
            Memory::Fixed(pages) => (&mut pages[..], Pattern::random()),
            Memory::FixedAndPinned(pinned) => (&mut pinned[..], Pattern::random()),
        };
        let rows = size.div_ceil(layout.row);
        let arrays = memory.chunks_mut(rows * layout.pitch).enumerate();
        arrays.map(move |(index, array)| (&mut array[..layout.span(size)], pattern.after(index * rows * layout.row)))
    }
}

fn arena(case: &CaseContext, role: Role, layout: Layout) -> Result<Pooled<ArenaKey, Arena>> {
    let resources = &case.device.resources;
    let (length, is_shared) = Arena::needs(layout, layout.together(case.size, case.in_flight()));
    let pinned = case.options.array == Array::Pinned;
    let pool = if is_shared { &resources.pools.shared_arenas } else { &resources.pools.arenas };
    pool.take(ArenaKey { role, pinned, layout, length }, || {
        let memory: Box<dyn DerefMut<Target = [u8]>> =
            if pinned { Box::new(case.pinned(length)?) } else { Box::new(resources.pages(length)?) };
        Ok(Arena::new(memory, layout))
    })
}
