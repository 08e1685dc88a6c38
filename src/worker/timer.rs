//! The clock, and how often a case is repeated.

use std::time::{Duration, Instant};

use super::{cl::Queue, error::Result, usage::Threads};
use crate::{
    case::Backing,
    protocol::{Effort, Samples},
    units::Seconds,
};

/// The share of an effort's time that goes to warming up. At least one transfer does.
const WARM_UP: f64 = 0.2;

pub struct Timer {
    effort: Effort,
    threads: Threads,
    phase: Phase,
    samples: Samples,
}

#[derive(Clone, Copy)]
enum Phase {
    NotBegun,
    WarmingUp(Instant),
    Counting(Instant),
    Done,
}

impl Timer {
    pub fn new(effort: Effort, threads: Threads) -> Self {
        Self { effort, threads, phase: Phase::NotBegun, samples: Samples::default() }
    }

    /// Whether a transfer has completed.
    pub fn has_begun(&self) -> bool {
        !matches!(self.phase, Phase::NotBegun)
    }

    pub fn wants_more(&self) -> bool {
        !matches!(self.phase, Phase::Done)
    }

    /// Whether the transfer just timed is the one to check byte for byte.
    pub fn check_is_due(&self) -> bool {
        self.effort.check && !self.wants_more()
    }

    pub fn time(&mut self, body: impl FnOnce() -> Result<()>) -> Result<()> {
        self.time_each(1, body)
    }

    /// Puts `body`, which makes `count` transfers, on the clock.
    pub fn time_each(&mut self, count: usize, body: impl FnOnce() -> Result<()>) -> Result<()> {
        let before = self.threads.read();
        let start = Instant::now();
        body()?;
        let end = Instant::now();
        let after = self.threads.read();

        match (self.phase, &self.threads) {
            // A driver may start its threads at the first transfer.
            (Phase::NotBegun, Threads::All(_)) => self.threads = Threads::all(),
            (Phase::Counting(_), _) => {
                let wall = Seconds::from((end - start).max(Duration::from_nanos(1))) / count as f64;
                self.samples.wall.push(wall);
                self.samples.cpu.push(wall * after.cores_since(&before));
                self.samples.faults += (after.faults - before.faults) as f64 / count as f64;
            }
            _ => {}
        }
        self.phase = self.phase_after(start, end);
        Ok(())
    }

    fn phase_after(&self, start: Instant, end: Instant) -> Phase {
        let Effort { transfers, fill, .. } = self.effort;
        let since = |moment| Seconds::from(end - moment);
        match self.phase {
            Phase::NotBegun if since(start) < fill * WARM_UP => Phase::WarmingUp(start),
            Phase::WarmingUp(began) if since(began) < fill * WARM_UP => self.phase,
            Phase::NotBegun | Phase::WarmingUp(_) => Phase::Counting(end),
            Phase::Counting(began) if since(began) < fill || (self.samples.wall.len() as u64) < transfers => self.phase,
            Phase::Counting(_) | Phase::Done => Phase::Done,
        }
    }

    /// Notes what the last transfer took by the device's own clock, if the queue profiles.
    pub fn note_device_time(&mut self, queue: &Queue) {
        self.samples.device.extend(queue.device_time().filter(|_| !self.samples.wall.is_empty()));
    }

    pub fn note_backing(&mut self, backing: Option<Backing>) {
        self.samples.backing = backing;
    }

    pub fn into_samples(self) -> Samples {
        Samples { faults: self.samples.faults / self.samples.wall.len() as f64, ..self.samples }
    }
}
