//! `clbandwidth report`

use std::collections::HashMap;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;

use super::Exit;
use crate::{
    analysis::frame::Answer,
    report::{self, side_by_side},
    store::{FrameRun, Out, Run},
    text::{remark, say},
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth report
  clbandwidth report results/ONE-BOARD results/ANOTHER-BOARD")]
pub struct Options {
    /// Each a run's folder, name, label or pack. Several are also laid side by side [default: the latest run]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let names =
        if options.runs.is_empty() { vec![None] } else { options.runs.iter().map(|run| Some(&**run)).collect() };
    let together = (2..=side_by_side::MOST_RUNS).contains(&names.len());
    let mut kept = Vec::new();
    let mut namesakes = HashMap::<String, usize>::new();
    // Runs from two boards may be named alike, and each needs its own folder of plots.
    let mut make_unique = |name: &mut String| {
        if let count @ 2.. = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            *name += &format!("~{count}");
        }
    };
    for name in names.iter().copied().unique() {
        let path = out.choose(name, |_| true)?;
        if FrameRun::is_at(&path) {
            let mut run = FrameRun::open(&path)?;
            make_unique(&mut run.name);
            let answer = Answer::new(&run.workload, &run.spells);
            say(report::frame::text(&run, &answer));
            say(format!("Report: {}", report::frame::publish(out, &run, &answer)?.display()));
            continue;
        }
        let mut run = Run::open(&path)?;
        make_unique(&mut run.name);
        if !run.environment.finished {
            remark(format!("warning: {} is incomplete", run.name));
        }
        // Someone else's run may be read-only, and the page needs nothing written there.
        if !run.is_packed()
            && let Err(error) = report::run::write_summary(&run)
        {
            remark(format!("warning: {error:#}"));
        }
        say(format!("Report: {}", report::run::write_page(out, &run)?.display()));
        kept.extend(together.then_some(run));
    }
    if kept.len() > 1 {
        say(format!("Side by side: {}", side_by_side::publish(out, &kept)?.display()));
    } else if names.len() > side_by_side::MOST_RUNS {
        remark(format!("At most {} runs are laid side by side. For more, see `history`.", side_by_side::MOST_RUNS));
    }
    Ok(Exit::Clean)
}
