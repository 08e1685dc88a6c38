//! `clbandwidth export`

use anyhow::{Result, ensure};
use clap::Args;

use super::Exit;
use crate::{
    analysis::{frame::Answer, summary::summarise},
    report::export::{self, Format},
    store::{FrameRun, Out, Run},
    text::{remark, say},
};

#[derive(Args, Debug)]
#[command(after_help = "Example:
  clbandwidth export --format bencher > bencher.json")]
pub struct Options {
    /// A run's folder, name, label or pack [default: the latest run]
    run: Option<String>,
    #[arg(long, value_enum)]
    format: Format,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let path = out.choose(options.run.as_deref(), |_| true)?;
    let (name, environment, entries) = if FrameRun::is_at(&path) {
        let run = FrameRun::open(&path)?;
        let entries = export::of_frames(&Answer::new(&run.workload, &run.spells));
        (run.name, run.environment, entries)
    } else {
        let run = Run::open(&path)?;
        let summary = summarise(&run.rows);
        let entries = export::of_cases(&summary);
        if (1..summary.len()).contains(&entries.len()) {
            let left_out = summary.len() - entries.len();
            remark(format!("warning: cases without figures are left out: {left_out} of {}", summary.len()));
        }
        (run.name, run.environment, entries)
    };
    ensure!(!entries.is_empty(), "{name} has no figures");
    if !environment.finished {
        remark(format!("warning: {name} is incomplete"));
    }
    say(export::render(&entries, &environment.setup.device.driver_name(), options.format)?);
    Ok(Exit::Clean)
}
