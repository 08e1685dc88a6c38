//! What the process has used: CPU time and page faults.

use std::{
    fs, mem,
    time::{Duration, Instant},
};

use rustix::{
    thread::{Pid, gettid},
    time::{ClockId, clock_gettime},
};

/// Whose CPU time counts.
pub enum Threads {
    /// The whole process, of which these are the threads.
    All(Vec<Pid>),
    /// A control does not use the driver, whose threads may still spin from the case before.
    Only(Vec<Pid>),
}

pub struct Reading {
    pub cpu: Duration,
    pub faults: u64,
    /// Each thread's time was read between these two.
    began: Instant,
    ended: Instant,
}

impl Threads {
    pub fn all() -> Self {
        let entries = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        Self::All(entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)).collect())
    }

    pub fn this_and(others: &[Pid]) -> Self {
        Self::Only(others.iter().copied().chain([gettid()]).collect())
    }

    /// Linux adds a running thread's time to its process's only at each tick, or when that thread's own clock is read.
    /// So each thread's is read first.
    pub fn read(&self) -> Reading {
        let began = Instant::now();
        let (Self::All(threads) | Self::Only(threads)) = self;
        let sum = threads.iter().copied().map(thread_time).sum();
        let cpu = match self {
            // This also holds the threads that have ended.
            Self::All(_) => clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default(),
            Self::Only(_) => sum,
        };
        Reading { cpu, faults: page_faults(), began, ended: Instant::now() }
    }
}

impl Reading {
    /// CPU time over wall time. Each thread is read at the same point of both readings, so the wall time covers one.
    pub fn cores_since(&self, earlier: &Self) -> f64 {
        let wall = (self.began - earlier.began).max(self.ended - earlier.ended).max(Duration::from_nanos(1));
        self.cpu.saturating_sub(earlier.cpu).div_duration_f64(wall)
    }
}

/// Zero for a thread that has ended.
fn thread_time(thread: Pid) -> Duration {
    // MAKE_THREAD_CPUCLOCK(thread, CPUCLOCK_SCHED) in Linux's posix-timers.h. rustix takes no such clock.
    let clock = (!thread.as_raw_pid() << 3) | 6;
    let mut time = libc::timespec::default();
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn page_faults() -> u64 {
    // SAFETY: the struct holds only integers, and is writable.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    (usage.ru_minflt + usage.ru_majflt) as u64
}
