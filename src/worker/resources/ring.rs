//! Pinned memory that transfers use in turn.
//!
//! A GPU writes at half its speed to memory that is still in the cores' own caches, as it is after the last download
//! was copied out of it. So each transfer takes the next part.

use std::{ops::Range, ptr};

use super::Pinned;
use crate::worker::memory::PIECE;

pub struct Ring {
    memory: Pinned,
    window: Range<usize>,
}

impl Ring {
    /// Writes every page, so that no transfer pays for a page fault.
    pub fn new(mut memory: Pinned) -> Self {
        memory.fill(1);
        Self { memory, window: 0..0 }
    }

    /// Moves the window on to room for `size` bytes, or over the whole ring if that is too small.
    pub fn advance(&mut self, size: usize) {
        let all = self.memory.as_ptr().len();
        let length = size.next_multiple_of(PIECE).min(all);
        let start = if self.window.end + length <= all { self.window.end } else { 0 };
        self.window = start..start + length;
    }

    pub fn window(&self) -> *mut [u8] {
        let start = self.memory.as_ptr().cast::<u8>().wrapping_add(self.window.start);
        ptr::slice_from_raw_parts_mut(start, self.window.len())
    }
}
