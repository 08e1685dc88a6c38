//! The data of one upload.

use super::Work;
use crate::worker::memory::Pattern;

/// A method asks for it as an array, or has it put into pieces of its own memory.
pub struct Source<'a> {
    array: &'a mut [u8],
    pub pattern: Pattern,
    work: Work,
}

impl<'a> Source<'a> {
    /// With [`Work::Array`], the array holds the pattern already. Otherwise the data is computed when asked for.
    pub fn new(array: &'a mut [u8], pattern: Pattern, work: Work) -> Self {
        Self { array, pattern, work }
    }

    pub fn array(&mut self) -> &mut [u8] {
        if self.work != Work::Array {
            compute(self.work, self.pattern, self.array);
        }
        self.array
    }

    /// `offset` is a multiple of 4.
    pub fn put(&self, offset: usize, piece: &mut [u8]) {
        match self.work {
            Work::Array => piece.copy_from_slice(&self.array[offset..][..piece.len()]),
            work => compute(work, self.pattern.after(offset), piece),
        }
    }
}

fn compute(work: Work, pattern: Pattern, memory: &mut [u8]) {
    if work == Work::Scalar { pattern.fill_by_words(memory) } else { pattern.fill(memory) }
}
