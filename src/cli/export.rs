//! `clbandwidth export`

use anyhow::{Result, ensure};
use clap::Args;

use super::Exit;
use crate::{
    analysis::summary::summarise,
    report::export::{self, Format},
    store::Out,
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
    let run = out.find(options.run.as_deref())?;
    let summary = summarise(&run.rows);
    let left_out = summary.values().filter(|outcome| outcome.is_err()).count();
    ensure!(left_out < summary.len(), "{} has no figures", run.name);
    if left_out > 0 {
        remark(format!("warning: cases without figures are left out: {left_out} of {}", summary.len()));
    }
    if !run.environment.finished {
        remark(format!("warning: {} is incomplete", run.name));
    }
    say(export::render(&summary, &run.environment.setup.device.driver_name(), options.format)?);
    Ok(Exit::Clean)
}
