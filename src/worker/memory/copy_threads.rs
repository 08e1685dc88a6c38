//! The threads of the tuned methods. They sleep between transfers, and never call the driver.
//!
//! A general pool wakes its threads one by one and waits for each of them, which takes longer than copying a
//! mebibyte. These are woken by one call, and one that wakes too late is not waited for.

use std::{
    mem::transmute,
    sync::{
        Arc, RwLock,
        atomic::{AtomicBool, AtomicU32, Ordering::*},
        mpsc,
    },
    thread,
};

use rustix::thread::{Pid, futex, gettid};

use super::{
    shared_copy::{CopyFunction, PIECE, Progress, SharedCopy},
    stream,
};
use crate::{
    case::ProblemKind,
    protocol::Reply,
    setup::{DeviceKind, Tuning},
    units::Bytes,
};

/// A thread with less to do than this costs more to wake than it saves.
const WORTH_A_THREAD: usize = 2 * PIECE;
/// One thread has nearly finished a smaller copy by the time that another has woken.
const WORTH_SHARING: usize = 8 * PIECE;

type Task<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
struct Shared {
    /// Counts the tasks. Helpers sleep on it.
    tasks: AtomicU32,
    /// A helper holds a read lock while it works.
    task: RwLock<Option<Task<'static>>>,
}

/// The helpers last as long as the worker. The calling thread works too.
pub struct CopyThreads {
    pub tuning: Tuning,
    pub helpers: Vec<Pid>,
    kind: DeviceKind,
    shared: Arc<Shared>,
}

impl CopyThreads {
    pub fn new(tuning: Tuning, kind: DeviceKind) -> Reply<Self> {
        let shared = Arc::<Shared>::default();
        let (sender, ids) = mpsc::channel();
        // The control that wakes a thread needs one even on one core.
        for _ in 1..tuning.threads.max(2) {
            let (shared, sender) = (shared.clone(), sender.clone());
            let started = thread::Builder::new().spawn(move || {
                let _ = sender.send(gettid());
                drop(sender);
                shared.serve()
            });
            started.map_err(|error| ProblemKind::Failed.because(format!("cannot start threads: {error}")))?;
        }
        drop(sender);
        Ok(Self { tuning, helpers: ids.iter().collect(), kind, shared })
    }

    /// The calling thread counts as one.
    pub fn threads_for(&self, size: usize) -> usize {
        if size < WORTH_SHARING { 1 } else { self.tuning.threads.min(size / WORTH_A_THREAD) }
    }

    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        let size = to.len();
        if self.threads_for(size) == 1 {
            return to.copy_from_slice(from);
        }
        // SAFETY: both sides are borrowed, and neither is a ring.
        unsafe { self.share(&raw const from[..size], to, size, size, |progress| progress.help_until(size)) }
    }

    /// Starts the helpers on the first `allowed` bytes of a copy, and runs `lead` on this thread.
    ///
    /// # Safety
    /// As for [`SharedCopy::new`].
    pub unsafe fn share<T>(
        &self,
        from: *const [u8],
        to: *mut [u8],
        size: usize,
        allowed: usize,
        lead: impl FnOnce(&Progress) -> T,
    ) -> T {
        // SAFETY: the caller vouches for both sides.
        let copy = unsafe { SharedCopy::new(from, to, size, self.copy_function(size, to.len())) };
        let progress = Progress::of(&copy);
        progress.allow(allowed);
        self.run(self.threads_for(size) - 1, &|| copy.help(), move || lead(&progress))
    }

    /// Wakes a helper, and sleeps until it has woken this thread.
    pub fn wake_one(&self) {
        let (caller, answered) = (thread::current(), AtomicBool::new(false));
        let answer = || {
            answered.store(true, Release);
            caller.unpark();
        };
        self.run(1, &answer, || {
            while !answered.load(Acquire) {
                thread::park();
            }
        });
    }

    /// Streaming stores are faster, unless the data can stay in the cache: for a CPU device to read, or in a ring that
    /// is filled again and again. `room` is the length of the destination.
    fn copy_function(&self, size: usize, room: usize) -> CopyFunction {
        if room < size || (self.kind == DeviceKind::Cpu && Bytes(size as u64) < self.tuning.streaming_from) {
            |from, to| to.copy_from_slice(from)
        } else {
            stream::copy
        }
    }

    fn run<T>(&self, helpers: usize, task: Task, lead: impl FnOnce() -> T) -> T {
        struct Withdraw<'a>(&'a Shared);

        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                self.0.set_task(None);
            }
        }

        let _withdraw = Withdraw(&self.shared);
        // SAFETY: `_withdraw` takes the task back before its borrow ends, and waits for the helpers that are in it.
        self.shared.set_task(Some(unsafe { transmute::<Task, Task<'static>>(task) }));
        self.shared.tasks.fetch_add(1, Release);
        let _ = futex::wake(&self.shared.tasks, futex::Flags::PRIVATE, helpers as u32);
        lead()
    }
}

impl Shared {
    fn serve(&self) -> ! {
        let mut seen = 0;
        loop {
            let _ = futex::wait(&self.tasks, futex::Flags::PRIVATE, seen, None);
            seen = self.tasks.load(Acquire);
            if let Ok(task) = self.task.read()
                && let Some(task) = *task
            {
                task();
            }
        }
    }

    /// Helpers are about to leave, so sleeping until they have would take longer than yielding.
    fn set_task(&self, new: Option<Task<'static>>) {
        loop {
            match self.task.try_write() {
                Ok(mut task) => return *task = new,
                Err(_) => thread::yield_now(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_copy_of_any_size_moves_every_byte_and_no_more() {
        let mut random = fastrand::Rng::with_seed(5);
        let tuning = Tuning { threads: 4, ..Tuning::default() };
        let threads = CopyThreads::new(tuning, DeviceKind::Gpu).unwrap();
        for _ in 0..40 {
            let mut from = vec![0; random.usize(1..20 * PIECE)];
            random.fill(&mut from);
            let mut to = vec![0; from.len() + 64];
            threads.copy(&from, &mut to[..from.len()]);
            assert!(to[..from.len()] == from && to[from.len()..] == [0; 64]);
            threads.wake_one();
        }
    }
}
