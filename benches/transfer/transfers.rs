//! The times of one case's transfers, in the amounts that Criterion asks for.

use std::time::{Duration, Instant};

use anyhow::Result;
use clbandwidth::{
    case::Case,
    measure::Session,
    protocol::{Effort, Reply},
    units::Seconds,
};

pub const SAMPLES: u32 = 10;

/// Keeps each request well within the time-out.
const LONGEST_REQUEST: Duration = Duration::from_millis(500);
const MOST_AT_ONCE: usize = 200;

pub struct Transfers<'a, 'target> {
    session: &'a mut Session<'target>,
    case: Case,
    /// How long the worker takes to answer for one transfer.
    pub one_request: Duration,
    /// Measured, and not yet taken.
    times: Vec<Seconds>,
    last_count: usize,
}

impl<'a, 'target> Transfers<'a, 'target> {
    /// A first request sets the case up and checks it. A second shows how long a request takes.
    pub fn new(session: &'a mut Session<'target>, case: Case) -> Result<Reply<Self>> {
        let mut one_request = Duration::ZERO;
        for check in [true, false] {
            let start = Instant::now();
            if let Err(problem) = session.time(case, effort(1, check))? {
                return Ok(Err(problem));
            }
            one_request = start.elapsed();
        }
        Ok(Ok(Self { session, case, one_request, times: Vec::new(), last_count: 0 }))
    }

    /// The time of `count` transfers together. Each is given out once.
    pub fn take(&mut self, count: u64) -> Result<Reply<Seconds>> {
        let count = usize::try_from(count)?;
        // Criterion doubles the count while it warms up, and goes by its own clock then. Once the count repeats, it is
        // sampling. Each request begins with an untimed transfer, so the remaining samples are measured together.
        let ahead = if count == self.last_count { count * (SAMPLES as usize - 1) } else { count };
        self.last_count = count;
        let at_once = (LONGEST_REQUEST.div_duration_f64(self.one_request) as usize).clamp(2, MOST_AT_ONCE);
        while self.times.len() < count {
            match self.session.time(self.case, effort(at_once.min(ahead - self.times.len()), false))? {
                Ok(samples) => self.times.extend(samples.wall),
                Err(problem) => return Ok(Err(problem)),
            }
        }
        Ok(Ok(self.times.drain(..count).sum()))
    }
}

fn effort(transfers: usize, check: bool) -> Effort {
    Effort { transfers: transfers as u64, fill: Seconds(0.0), check }
}
