//! Planning a run of `frame`: its workload, its device and its folder.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::Choices;
use crate::{
    analysis::frame::Answer,
    case::frame::Workload,
    measure::frame::{self, FrameSession, Repeat},
    store::{Environment, FrameRun, FrameWriter, Out},
    text::remark,
};

/// The run of `frame` that `name` stands for.
pub fn baseline(out: &Out, name: &str) -> Result<FrameRun> {
    let run = FrameRun::open(&out.choose(Some(name), |run| run.workload.is_some())?)?;
    ensure!(!repeat(&run).finalists.is_empty(), "{} has no design with paced frames, so it is no baseline", run.name);
    Ok(run)
}

fn repeat(baseline: &FrameRun) -> Repeat {
    let answer = Answer::new(&baseline.workload, &baseline.spells);
    let spells = answer.designs.iter().flat_map(|figures| &figures.spells);
    Repeat {
        finalists: answer.designs.iter().map(|figures| figures.design).collect_vec(),
        frames_per_spell: spells.map(|spell| spell.frames().len()).max().unwrap_or(1),
    }
}

/// Measures and stores a run. `begun` is shown its environment before any frame is measured.
pub fn measure(
    out: &Out,
    choices: &Choices,
    workload: Workload,
    baseline: Option<&FrameRun>,
    begun: impl FnOnce(&Environment),
) -> Result<FrameRun> {
    let start = Instant::now();
    workload.check()?;
    let earlier = baseline.map(|run| &run.environment);
    let target = choices.target(earlier)?;
    let session = FrameSession::start(&target, workload)?;
    let mut writer = FrameWriter::create(out, choices.environment(&target, earlier)?, session.workload())?;
    begun(writer.environment());
    remark(format!("Frames go into {}", writer.folder().display()));
    frame::measure(session, &mut writer, baseline.map(repeat).as_ref(), start)
        .context("the run has stopped. Its frames are kept, and `clbandwidth report` shows them. The cause")?;
    FrameRun::open(writer.folder())
}
