//! The clock, and how often a case is repeated.

use std::time::{Duration, Instant};

use super::cl::Queue;
use crate::{
    protocol::{Effort, Reply, Samples},
    units::Seconds,
};

/// The share of an effort's time that goes to warming up. At least one transfer does.
const WARM_UP: f64 = 0.2;

pub struct Timer {
    effort: Effort,
    samples: Samples,
    phase: Phase,
}

#[derive(Clone, Copy)]
enum Phase {
    NotBegun,
    WarmingUp(Instant),
    Counting(Instant),
    Done,
}

impl Timer {
    pub fn new(effort: Effort) -> Self {
        Self { effort, samples: Samples::default(), phase: Phase::NotBegun }
    }

    pub fn wants_more(&self) -> bool {
        !matches!(self.phase, Phase::Done)
    }

    /// Whether the transfer just timed is the one to check byte for byte.
    pub fn check_is_due(&self) -> bool {
        self.effort.check && !self.wants_more()
    }

    /// Puts `body`, which makes `count` transfers, on the clock.
    pub fn time_each(&mut self, count: usize, body: impl FnOnce() -> Reply<()>) -> Reply<()> {
        let cpu = cpu_time();
        let start = Instant::now();
        body()?;
        let end = Instant::now();
        let cpu = cpu_time().saturating_sub(cpu);

        let since = |moment| Seconds::from(end - moment);
        if let Phase::Counting(_) = self.phase {
            self.samples.wall.push(Seconds(since(start).0.max(1e-9)) / count as f64);
            self.samples.cores = cpu.as_secs_f64() / since(start).0;
        }
        let Effort { transfers, fill, .. } = self.effort;
        self.phase = match self.phase {
            Phase::NotBegun if since(start) < fill * WARM_UP => Phase::WarmingUp(start),
            Phase::WarmingUp(began) if since(began) < fill * WARM_UP => self.phase,
            Phase::NotBegun | Phase::WarmingUp(_) => Phase::Counting(end),
            Phase::Counting(began) if since(began) < fill || (self.samples.wall.len() as u64) < transfers => self.phase,
            Phase::Counting(_) | Phase::Done => Phase::Done,
        };
        Ok(())
    }

    pub fn time(&mut self, body: impl FnOnce() -> Reply<()>) -> Reply<()> {
        self.time_each(1, body)
    }

    /// Notes what the last transfer took by the device's own clock, if the queue profiles.
    pub fn note_device_time(&mut self, queue: &Queue) {
        self.samples.device.extend(queue.device_time().filter(|_| !self.samples.wall.is_empty()));
    }

    pub fn into_samples(self) -> Samples {
        self.samples
    }
}

fn cpu_time() -> Duration {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is writable, and Linux always has this clock.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
