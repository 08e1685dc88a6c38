//! The host's side of a transfer: where the data comes from and goes to, as the variant has it.

use std::ops::DerefMut;

use super::{
    bench::Bench,
    memory::{Arena, Layout, Loan, Pages, Pattern, expect_byte, read_every_byte},
};
use crate::{
    case::{Array, Job},
    protocol::Reply,
};

/// Sources and sinks have memory of their own, since a sink overwrites what a source relies on.
#[derive(Clone, Copy)]
pub enum Role {
    Source,
    Sink,
}

/// The caller's array.
pub struct Host<'a> {
    memory: Memory<'a>,
    layout: Layout,
    size: usize,
    /// How many transfers are in flight at once, each with an array of its own.
    count: usize,
    reading: Reading,
}

enum Memory<'a> {
    /// With the skew of its windows.
    Moving(Loan<'a, Arena>, usize),
    /// One array, reused just as the buffer is.
    Fixed(Loan<'a, Pages>),
}

/// What the host does with data that the device has made.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Keeps,
    EveryByte,
    Ends,
}

impl<'a> Host<'a> {
    pub fn new(bench: &Bench<'a>, role: Role, layout: Layout) -> Reply<Self> {
        let (stock, array, size, count) = (bench.stock, bench.options.array, bench.size, bench.in_flight());
        let reading = match bench.series.job {
            Job::MapCall => Reading::Ends,
            _ if bench.options.in_place => Reading::EveryByte,
            _ => Reading::Keeps,
        };
        let memory = if array == Array::Hot || reading != Reading::Keeps {
            Memory::Fixed(stock.this_size.lend([0; 4], || Pages::new(&stock.host_memory, size))?)
        } else {
            let (length, shared) = Arena::needs(layout, layout.together(size, count));
            let pinned = array == Array::Pinned;
            let shelf = if shared { &stock.any_size } else { &stock.this_size };
            let arena = shelf.lend([role as usize, pinned.into(), layout.pitch, length], || {
                let memory: Box<dyn DerefMut<Target = [u8]>> = if pinned {
                    Box::new(bench.pinned(length)?)
                } else {
                    Box::new(Pages::new(&stock.host_memory, length)?)
                };
                Ok(Arena::new(memory, layout))
            })?;
            Memory::Moving(arena, if array == Array::Misaligned { 4 } else { 0 })
        };
        Ok(Self { memory, layout, size, count, reading })
    }

    /// New data for each transfer in flight.
    pub fn sources(&mut self) -> Vec<Source<'_>> {
        let computed = self.reading == Reading::EveryByte;
        let hot = !computed && matches!(self.memory, Memory::Fixed(_));
        let mut sources: Vec<_> = self.arrays().map(|(array, pattern)| Source { array, pattern, computed }).collect();
        for source in sources.iter_mut().filter(|_| hot) {
            source.pattern.fill(source.array);
        }
        sources
    }

    /// A place for each transfer in flight, and the new data that is to arrive there.
    pub fn sinks(&mut self) -> Vec<Sink<'_>> {
        let (layout, size, reading) = (self.layout, self.size, self.reading);
        let sink = |(array, _)| Sink { array, pattern: Pattern::random(), layout, size, reading, filled: false };
        self.arrays().map(sink).collect()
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
            Memory::Moving(arena, skew) => arena.window(layout.together(size, self.count), *skew),
            Memory::Fixed(pages) => (&mut pages[..], Pattern::random()),
        };
        let rows = size.div_ceil(layout.row);
        let arrays = memory.chunks_mut(rows * layout.pitch).enumerate();
        arrays.map(move |(index, array)| (&mut array[..layout.span(size)], pattern.after(index * rows * layout.row)))
    }
}

/// The data of one upload. A method asks for it as an array, or has it put into pieces of its own memory.
pub struct Source<'a> {
    array: &'a mut [u8],
    pub pattern: Pattern,
    /// The data exists nowhere until it is asked for.
    computed: bool,
}

impl Source<'_> {
    pub fn array(&mut self) -> &mut [u8] {
        if self.computed {
            self.pattern.fill(self.array);
        }
        self.array
    }

    /// `offset` is a multiple of 4.
    pub fn put(&self, offset: usize, piece: &mut [u8]) {
        if self.computed {
            self.pattern.after(offset).fill(piece);
        } else {
            piece.copy_from_slice(&self.array[offset..][..piece.len()]);
        }
    }
}

/// The end of one download. A method asks for an array to fill, or shows it pieces of its own memory.
pub struct Sink<'a> {
    array: &'a mut [u8],
    pub pattern: Pattern,
    layout: Layout,
    size: usize,
    reading: Reading,
    /// The method has asked for the array.
    filled: bool,
}

impl Sink<'_> {
    pub fn array(&mut self) -> &mut [u8] {
        self.filled = true;
        self.array
    }

    pub fn take(&mut self, offset: usize, piece: &[u8]) {
        let place = &mut self.array[offset..][..piece.len()];
        if self.reading == Reading::Keeps {
            return place.copy_from_slice(piece);
        }
        if self.reading == Reading::EveryByte {
            read_every_byte(piece);
        }
        for end in [0, piece.len() - 1] {
            place[end] = piece[end];
        }
    }

    /// Comes last on the clock, once the queue has finished.
    pub fn conclude(&self) {
        if self.filled && self.reading == Reading::EveryByte {
            read_every_byte(self.array);
        }
    }

    /// From now on keeps all that it is shown. Says whether the last transfer was kept, too.
    pub fn keep(&mut self) -> bool {
        std::mem::replace(&mut self.reading, Reading::Keeps) == Reading::Keeps || self.filled
    }

    /// Checks the first and the last byte, or else every one.
    pub fn check(&self, every_byte: bool) -> Reply<()> {
        if every_byte {
            return self.layout.expect(self.pattern, self.array);
        }
        expect_byte(0, self.pattern.byte(0), self.array[0])?;
        expect_byte(self.size - 1, self.pattern.byte(self.size - 1), self.array[self.array.len() - 1])
    }
}
