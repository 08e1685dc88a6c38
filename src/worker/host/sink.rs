//! The end of one download.

use super::Work;
use crate::{
    case::ProblemKind,
    worker::{
        error::{Error, Result},
        memory::{Layout, Pattern, checksum, checksum_by_words, expect_byte},
    },
};

/// A method asks for an array to fill, or shows it pieces of its own memory.
pub struct Sink<'a> {
    array: &'a mut [u8],
    pattern: Pattern,
    layout: Layout,
    size: usize,
    work: Work,
    /// The method has asked for the array.
    is_filled: bool,
    /// For a host that reads in place: the data's checksum, less that of what it has read.
    unread_sum: u32,
}

impl<'a> Sink<'a> {
    /// `pattern` is the data that is to arrive.
    pub fn new(array: &'a mut [u8], pattern: Pattern, work: Work) -> Self {
        let checksum = if work.reads_all() { pattern.checksum(array.len()) } else { 0 };
        Self::with_checksum(array, pattern, work, checksum)
    }

    /// For a caller that has no time to spare, and has computed the pattern's checksum beforehand.
    pub fn with_checksum(array: &'a mut [u8], pattern: Pattern, work: Work, checksum: u32) -> Self {
        let (size, unread_sum) = (array.len(), if work.reads_all() { checksum } else { 0 });
        Self { array, pattern, layout: Layout::dense(), size, work, is_filled: false, unread_sum }
    }

    /// For an array that a download has filled already.
    pub fn filled(self) -> Self {
        Self { is_filled: true, ..self }
    }

    /// For an array that holds `size` bytes in padded rows.
    pub fn with_layout(self, layout: Layout, size: usize) -> Self {
        Self { layout, size, ..self }
    }

    /// The same array, which is to keep all of other data.
    pub fn keeping(self, pattern: Pattern) -> Self {
        Self::new(self.array, pattern, Work::Array).with_layout(self.layout, self.size)
    }

    pub fn pattern(&self) -> Pattern {
        self.pattern
    }

    pub fn array(&mut self) -> &mut [u8] {
        self.is_filled = true;
        self.array
    }

    /// `offset` is a multiple of 4.
    pub fn take(&mut self, offset: usize, piece: &[u8]) {
        let place = &mut self.array[offset..][..piece.len()];
        if self.work == Work::Array {
            return place.copy_from_slice(piece);
        }
        self.unread_sum = self.unread_sum.wrapping_sub(read(self.work, piece));
        for end in [0, piece.len() - 1] {
            place[end] = piece[end];
        }
    }

    /// Comes last on the clock, once the download has finished.
    pub fn conclude(&mut self) {
        if self.is_filled {
            self.unread_sum = self.unread_sum.wrapping_sub(read(self.work, self.array));
        }
    }

    /// Whether the array holds every byte that arrived.
    pub fn has_kept_all(&self) -> bool {
        self.work == Work::Array || self.is_filled
    }

    /// Checks the first and the last byte, and the sum of what was read in place. With `every_byte`, it compares all
    /// that was kept.
    pub fn check(&self, every_byte: bool) -> Result<()> {
        if (every_byte || self.unread_sum != 0) && self.has_kept_all() {
            self.layout.expect(self.pattern, self.array)?;
        }
        expect_byte(0, self.pattern.byte(0), self.array[0])?;
        expect_byte(self.size - 1, self.pattern.byte(self.size - 1), self.array[self.array.len() - 1])?;
        let note = "the bytes that the host read in place have the wrong sum";
        (self.unread_sum == 0).ok_or_else(|| Error::new(ProblemKind::WrongData, note))
    }
}

impl Work {
    fn reads_all(self) -> bool {
        matches!(self, Self::InPlace | Self::Scalar)
    }
}

fn read(work: Work, memory: &[u8]) -> u32 {
    match work {
        Work::InPlace => checksum(memory),
        Work::Scalar => checksum_by_words(memory),
        Work::Array | Work::Ends => 0,
    }
}
