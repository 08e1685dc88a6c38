//! The threads of the tuned methods, and how they are fitted to the machine.

use std::{fs, num::NonZero, sync::Mutex, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::stream;
use crate::{
    case::{self, ProblemKind, parse_amount},
    protocol::Reply,
    setup::Tuning,
    units::Bytes,
};

const WORTH_A_THREAD: usize = case::WORTH_A_THREAD.0 as usize;
/// A bare copy has no transfer to hide the waking behind, and with fewer threads' worth than this it can lose.
const WORTH_SHARING_A_COPY: usize = 4 * WORTH_A_THREAD;

/// Fits the tuned methods to this machine's cores and last-level cache.
pub fn tuning() -> Tuning {
    // SAFETY: `sched_getcpu` has no preconditions.
    let cpu = unsafe { libc::sched_getcpu() };
    let cache = |index: u32| {
        parse_amount(&fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/cache/index{index}/size")).ok()?)
            .ok()
    };
    // Many Arm boards do not describe their caches, and have about this much.
    let cache = cache(3).or(cache(2)).unwrap_or(Bytes::mib(2));
    // With cores to spare, the driver's threads get some.
    let cores = thread::available_parallelism().map_or(1, NonZero::get).min(16);
    let threads = cores - cores / 8 * 2;
    Tuning {
        threads,
        // Each thread's two chunks should stay in the cache. Larger ones than this save no more calls worth saving.
        chunk: Bytes(1 << (cache.0 / 2 / threads as u64).max(1).ilog2()).clamp(Bytes::kib(256), Bytes::mib(4)),
        // A copy that fills the cache gains nothing from it. A server's cache is shared with many other cores.
        streaming_from: cache.min(Bytes::mib(32)),
    }
}

pub struct Crew {
    pub tuning: Tuning,
    /// The calling thread works too.
    helpers: ThreadPool,
}

impl Crew {
    pub fn new(tuning: Tuning) -> Reply<Self> {
        let helpers = ThreadPoolBuilder::new().num_threads(tuning.threads.max(2) - 1).build();
        Ok(Self {
            tuning,
            helpers: helpers.map_err(|error| ProblemKind::Failed.because(format!("cannot start threads: {error}")))?,
        })
    }

    pub fn threads_for(&self, size: usize) -> usize {
        (size / WORTH_A_THREAD).clamp(1, self.tuning.threads)
    }

    /// The faster way to copy pieces of a transfer of `size`.
    pub fn copier(&self, size: usize) -> fn(&[u8], &mut [u8]) {
        if Bytes(size as u64) >= self.tuning.streaming_from {
            stream::copy
        } else {
            |from, to| to.copy_from_slice(from)
        }
    }

    /// Gives each tool to a thread, which takes pieces for as long as there are any.
    pub fn share<Tool: Send, Piece>(
        &self,
        mut tools: impl Iterator<Item = Tool>,
        pieces: impl Iterator<Item = Piece> + Send,
        work: impl Fn(Tool, &mut dyn Iterator<Item = Piece>) -> Reply<()> + Sync,
    ) -> Reply<()> {
        let (pieces, outcome) = (Mutex::new(pieces), Mutex::new(Ok(())));
        let hand = |tool| {
            let result = work(tool, &mut std::iter::from_fn(|| pieces.lock().ok()?.next()));
            if let (Err(problem), Ok(mut outcome)) = (result, outcome.lock()) {
                *outcome = Err(problem);
            }
        };
        self.helpers.in_place_scope(|scope| {
            let own = tools.next();
            tools.for_each(|tool| scope.spawn(|_| hand(tool)));
            own.map(hand)
        });
        outcome.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Copies with as many threads as the size is worth.
    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        let (copy, chunk) = (self.copier(from.len()), WORTH_A_THREAD / 4);
        match self.threads_for(from.len()) {
            threads if threads == 1 || from.len() < WORTH_SHARING_A_COPY => copy(from, to),
            threads => {
                let pieces = from.chunks(chunk).zip(to.chunks_mut(chunk));
                let _infallible = self.share(0..threads, pieces, |_, pieces| {
                    pieces.for_each(|(from, to)| copy(from, to));
                    Ok(())
                });
            }
        }
    }
}
