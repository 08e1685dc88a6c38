//! The threads of the tuned methods, and how they are fitted to the machine.

use std::{fs, num::NonZero, sync::Mutex, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::stream;
use crate::{
    case::{ProblemKind, parse_amount},
    protocol::Reply,
    setup::Tuning,
    units::Bytes,
};

pub fn knob(name: &str, default: u64) -> u64 {
    std::env::var(name).ok().and_then(|v| parse_amount(&v).ok()).map_or(default, |b| b.0)
}

/// Takes the chunk from the size of a core's own cache, and the size at which to stream from that of the last level.
pub fn tuning() -> Tuning {
    let cache = |index: u32| {
        // SAFETY: `sched_getcpu` has no preconditions.
        let cpu = unsafe { libc::sched_getcpu() };
        parse_amount(&fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/cache/index{index}/size")).ok()?)
            .ok()
    };
    // Many Arm boards do not describe their caches. These are a Cortex-A76's.
    let own = cache(2).unwrap_or(Bytes::kib(512));
    let last = cache(3).unwrap_or(own * 4);
    Tuning {
        threads: knob("K_THREADS", thread::available_parallelism().map_or(1, NonZero::get).min(16) as u64) as usize,
        chunk: Bytes(knob("K_CHUNK", own.clamp(Bytes::kib(256), Bytes::mib(4)).0)),
        streaming_from: Bytes(knob("K_STREAM", (last / 2).0)),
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

    /// Waking a thread pays only if it gets a chunk to itself.
    pub fn threads_for(&self, size: usize) -> usize {
        (size / self.tuning.chunk.0 as usize).clamp(1, self.tuning.threads)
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
        let (copy, chunk) = (self.copier(from.len()), self.tuning.chunk.0 as usize / 4);
        match self.threads_for(from.len()) {
            1 => copy(from, to),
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
