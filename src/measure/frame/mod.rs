//! Measuring a run of `frame`.

mod schedule;
mod session;
#[cfg(test)]
mod tests;
mod weeding;

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
pub use schedule::Repeat;
use schedule::{Runner, Schedule};
pub use session::FrameSession;
pub(super) use session::timeout;

use super::clocks;
use crate::{
    case::{
        ProblemKind,
        frame::{Frames, Spell, SpellPlan, Stage},
    },
    store::FrameWriter,
    text::remark,
    units::Seconds,
};

/// Measures the session's workload into `writer`. The run's time counts from `start`.
pub fn measure(session: FrameSession, writer: &mut FrameWriter, repeat: Option<&Repeat>, start: Instant) -> Result<()> {
    let workload = session.workload().clone();
    let random = fastrand::Rng::with_seed(writer.environment().seed.into());
    let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {percent:>3}%").expect("the template is valid");
    let bar = ProgressBar::new(Duration::from(workload.duration).as_millis() as u64);
    let bar = bar.with_style(style.progress_chars("=> ")).with_finish(indicatif::ProgressFinish::AndClear);
    let mut runner = Recorder { session, writer, bar, start, hung: Seconds(0.0) };
    Schedule { runner: &mut runner, workload: &workload, random }.run(repeat)?;
    runner.end_worker()?;
    writer.update(|environment| environment.finished = true)
}

/// Runs spells, stores them and shows the progress.
struct Recorder<'a, 'b> {
    session: FrameSession<'a>,
    writer: &'b mut FrameWriter,
    bar: ProgressBar,
    start: Instant,
    hung: Seconds,
}

impl Runner for Recorder<'_, '_> {
    fn run(&mut self, stage: Stage, pass: u32, plan: SpellPlan) -> Result<()> {
        if self.spells().last().is_none_or(|last| last.stage != stage) {
            self.announce(stage);
        }
        let began = self.elapsed();
        let mut outcome = self.session.run(plan)?;
        match &mut outcome {
            Ok(Frames { frames, .. }) => {
                // A worker's clock is its own, and the spell has just ended.
                let end = frames.last().map_or(Seconds(0.0), |last| last.due + last.latency);
                let shift = began.max(self.elapsed() - end);
                frames.iter_mut().for_each(|frame| frame.due += shift);
            }
            Err(problem) if problem.kind == ProblemKind::Timeout => self.hung += self.elapsed() - began,
            Err(_) => {}
        }
        self.bar.set_position(self.start.elapsed().as_millis() as u64);
        self.writer.append(Spell { stage, pass, design: plan.design, outcome })
    }

    fn spells(&self) -> &[Spell] {
        self.writer.spells()
    }

    fn elapsed(&self) -> Seconds {
        self.start.elapsed().into()
    }

    fn hung(&self) -> Seconds {
        self.hung
    }

    fn end_worker(&mut self) -> Result<()> {
        let readings = self.session.end_worker();
        self.writer.update(|environment| readings.iter().for_each(|now| clocks::record(environment, now)))
    }
}

impl Recorder<'_, '_> {
    fn announce(&self, stage: Stage) {
        let activity = match stage {
            Stage::Trial => "trying each way",
            Stage::Weeding => "weeding out slow ways",
            Stage::Buffers => "trying more sets of buffers",
            Stage::Paced => "pacing the finalists",
            Stage::FlatOut => "finding their highest rates",
        };
        self.bar.set_prefix(activity);
        if self.bar.is_hidden() {
            remark(format!("{:.0} s of about {:.0}: {activity}", self.elapsed().0, self.session.workload().duration.0));
        }
    }
}
