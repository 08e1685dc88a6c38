//! The memory that the caller's array lies in. The array is a window that moves over it, so that each transfer
//! carries new data which is in no cache.

use std::ops::DerefMut;

use rustix::param::page_size;

use super::Pattern;
use crate::protocol::Reply;

/// Transfers up to this size share one arena.
const SHARED_UP_TO: usize = 32 << 20;
/// How far the window can move: more than the caches of an SoC or a desktop hold.
const SLACK: usize = 64 << 20;

/// Where an array's bytes lie: `row` of them at every `pitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub row: usize,
    pub pitch: usize,
}

impl Layout {
    /// No gaps. Windows start at rows, so these are pages.
    pub fn dense() -> Self {
        Self { row: page_size(), pitch: page_size() }
    }

    /// The memory from the first to the last of `size` bytes.
    pub fn span(self, size: usize) -> usize {
        (size - 1) / self.row * self.pitch + (size - 1) % self.row + 1
    }

    /// The size that holds `count` arrays of `size`, each at the start of a row.
    pub fn together(self, size: usize, count: usize) -> usize {
        size.next_multiple_of(self.row) * (count - 1) + size
    }

    pub fn fill(self, pattern: Pattern, memory: &mut [u8]) {
        for (index, line) in memory.chunks_mut(self.pitch).enumerate() {
            let row = self.row.min(line.len());
            pattern.after(index * self.row).fill(&mut line[..row]);
        }
    }

    pub fn expect(self, pattern: Pattern, memory: &[u8]) -> Reply<()> {
        let mut lines = memory.chunks(self.pitch).enumerate();
        lines.try_for_each(|(index, line)| pattern.expect(index * self.row, &line[..self.row.min(line.len())]))
    }
}

pub struct Arena {
    memory: Box<dyn DerefMut<Target = [u8]>>,
    layout: Layout,
    contents: Pattern,
    /// The row at which the next window starts.
    next: usize,
    laps: usize,
}

impl Arena {
    /// The memory that an arena needs for transfers of `size`, and whether other sizes can share it.
    pub fn needs(layout: Layout, size: usize) -> (usize, bool) {
        let span = layout.span(size);
        (span.max(SHARED_UP_TO) + SLACK, span <= SHARED_UP_TO && layout == Layout::dense())
    }

    /// Writes every page, so that none is missing or stands for the kernel's page of zeros.
    pub fn new(mut memory: Box<dyn DerefMut<Target = [u8]>>, layout: Layout) -> Self {
        let contents = Pattern::random();
        layout.fill(contents, &mut memory);
        Self { memory, layout, contents, next: 0, laps: 0 }
    }

    /// Moves the window on, to `skew` bytes past the start of a row. The pattern is what it held at first.
    pub fn window(&mut self, size: usize, skew: usize) -> (&mut [u8], Pattern) {
        let Layout { row, pitch } = self.layout;
        let span = self.layout.span(size);
        let last_start = (self.memory.len() - span - skew) / pitch;
        if self.next > last_start {
            // A window that fills most of the arena must not come back to the same place.
            self.laps += 1;
            self.next = self.laps % last_start.min(256);
        }
        let start = self.next;
        self.next += (span + skew).div_ceil(pitch);
        (&mut self.memory[start * pitch + skew..][..span], self.contents.after(start * row + skew))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_window_holds_its_pattern_and_differs_from_the_last() {
        fastrand::seed(2);
        for (layout, skew) in [(Layout::dense(), 0), (Layout::dense(), 4), (Layout { row: 40, pitch: 104 }, 0)] {
            let mut arena = Arena::new(Box::new(vec![0; 1 << 20]), layout);
            for _ in 0..40 {
                let size = fastrand::usize(4..300_000);
                let mut last = Vec::new();
                for _ in 0..8 {
                    let (window, pattern) = arena.window(size, skew);
                    assert_eq!(layout.expect(pattern, window), Ok(()));
                    assert_ne!(window, last);
                    last = window.to_vec();
                }
            }
        }
    }
}
