//! One copy that several threads share, by taking its pieces in order from a counter.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::*},
    thread,
};

/// Small enough to share a frame evenly between fast and slow cores, and large enough to make the counter cheap.
pub const PIECE: usize = 64 << 10;

pub type CopyFunction = fn(&[u8], &mut [u8]);

pub struct SharedCopy {
    from: *const [u8],
    to: *mut [u8],
    size: usize,
    copy: CopyFunction,
    /// The next piece to take.
    next: AtomicUsize,
    /// How many pieces may be taken so far.
    allowed: AtomicUsize,
    done: Vec<AtomicBool>,
}

// SAFETY: each piece is taken by one thread, and `new` requires that allowed pieces do not overlap.
unsafe impl Sync for SharedCopy {}

impl SharedCopy {
    /// A side that is shorter than `size` is a ring, and a whole number of pieces.
    ///
    /// # Safety
    /// Both sides must be valid while the result lives. Nothing else may use a piece's memory from when it is allowed
    /// until it is done, not even another piece of a ring.
    pub unsafe fn new(from: *const [u8], to: *mut [u8], size: usize, copy: CopyFunction) -> Self {
        let done = (0..size.div_ceil(PIECE)).map(|_| AtomicBool::new(false)).collect();
        Self { from, to, size, copy, next: AtomicUsize::new(0), allowed: AtomicUsize::new(0), done }
    }

    /// What a helper does. It returns when every piece has been taken.
    pub fn help(&self) {
        while self.next.load(Relaxed) < self.done.len() {
            self.copy_a_piece_or_yield();
        }
    }

    fn copy_a_piece_or_yield(&self) {
        let take = |next| (next < self.allowed.load(Acquire)).then_some(next + 1);
        let Ok(piece) = self.next.try_update(Relaxed, Relaxed, take) else { return thread::yield_now() };
        let (offset, length) = (piece * PIECE, PIECE.min(self.size - piece * PIECE));
        // SAFETY: the piece lies within both sides, and is this thread's alone.
        let (from, to) = unsafe {
            (
                std::slice::from_raw_parts(self.from.cast::<u8>().add(offset % self.from.len()), length),
                std::slice::from_raw_parts_mut(self.to.cast::<u8>().add(offset % self.to.len()), length),
            )
        };
        (self.copy)(from, to);
        self.done[piece].store(true, Release);
    }
}

/// The calling thread's side of a shared copy. Dropping it gives up the pieces that nobody has taken.
pub struct Progress<'a> {
    copy: &'a SharedCopy,
    /// All pieces before this one are done.
    done: Cell<usize>,
}

impl<'a> Progress<'a> {
    pub fn of(copy: &'a SharedCopy) -> Self {
        Self { copy, done: Cell::new(0) }
    }

    /// Lets the threads copy the bytes before `end`, which is a multiple of a piece or lies at or past the last byte.
    pub fn allow(&self, end: usize) {
        self.copy.allowed.store(self.pieces_before(end), Release);
    }

    /// Copies too, until the bytes before `end` are done. They must have been allowed.
    pub fn help_until(&self, end: usize) {
        while self.done.get() < self.pieces_before(end) {
            if self.copy.done[self.done.get()].load(Acquire) {
                self.done.update(|done| done + 1);
            } else {
                self.copy.copy_a_piece_or_yield();
            }
        }
    }

    fn pieces_before(&self, end: usize) -> usize {
        end.min(self.copy.size).div_ceil(PIECE)
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.copy.next.store(self.copy.done.len(), Relaxed);
    }
}
