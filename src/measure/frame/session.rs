//! Spells of one workload on one device.

use std::{thread, time::Duration};

use anyhow::{Context, Result};

use crate::{
    case::frame::{Frames, Pace, SpellPlan, Workload},
    measure::{Session, devices::Target, health::is_fatal},
    protocol::{PrepareFrames, Reply, RunSpell},
    setup::Machine,
    units::{Bytes, Seconds},
};

/// Governors under devfreq look at the load every 50 to 100 ms, and need a few looks to come down.
const COOL_DOWN: Duration = Duration::from_millis(300);

/// A loop over an uncached mapping can take seconds for this much.
const BYTES_PER_TIMEOUT: Bytes = Bytes::mib(16);
/// A GPU may idle at a fourteenth of its full clock.
const MOST_SLOWDOWN: f64 = 20.0;
/// For sizing the device's and the host's work.
const PREPARATION: Seconds = Seconds(2.0);

pub struct FrameSession<'a> {
    session: Session<'a>,
    workload: Workload,
    /// Whether the worker has built its kernels, which may take longer than a spell is given.
    is_prepared: bool,
    /// Whether the machine has just been under a load that the workload does not have.
    is_hot: bool,
}

impl<'a> FrameSession<'a> {
    /// Sizes the work, unless that has been done, and fails if the device cannot carry the workload at all.
    pub fn start(target: &'a Target, workload: Workload) -> Result<Self> {
        let mut session = Session::without_warm_up(target);
        let work = session.ask(&PrepareFrames(workload.clone()))?.context("these frames cannot be measured")?;
        Ok(Self { session, workload: Workload { work, ..workload }, is_prepared: true, is_hot: true })
    }

    pub fn workload(&self) -> &Workload {
        &self.workload
    }

    /// The inner error is the spell's outcome. The outer one means that measuring cannot go on.
    pub fn run(&mut self, plan: SpellPlan) -> Result<Reply<Frames>> {
        if !self.is_prepared {
            self.is_hot = true;
            if let Err(problem) = self.session.ask(&PrepareFrames(self.workload.clone()))? {
                return Ok(Err(problem));
            }
        }
        let is_flat_out = matches!(plan.pace, Pace::FlatOut { .. });
        if self.is_hot && !is_flat_out {
            thread::sleep(COOL_DOWN);
        }
        self.is_hot = is_flat_out;
        let outcome = self.session.ask(&RunSpell(self.workload.clone(), plan))?;
        self.is_prepared = !outcome.as_ref().is_err_and(|problem| is_fatal(problem.kind));
        Ok(outcome)
    }

    /// The next spell will get a fresh process. Returns the machine as it was last seen.
    pub fn end_worker(&mut self) -> Vec<Machine> {
        self.is_prepared = false;
        self.session.end_worker()
    }
}

/// How long to wait for a spell, or with no plan for the preparation: what it may take, and then the user's time-out.
pub fn timeout(users: Duration, workload: &Workload, plan: Option<&SpellPlan>) -> Duration {
    let planned = plan.map_or(PREPARATION, |plan| {
        let work = if plan.does_work { workload.kernel + workload.host } else { Seconds(0.0) };
        let frames_past_limit = plan.fewest_frames + plan.design.buffers;
        plan.limit * 1.5 + work * MOST_SLOWDOWN * frames_past_limit as f64
    });
    Duration::from(planned) + users * workload.bytes().0.div_ceil(BYTES_PER_TIMEOUT.0) as u32
}
