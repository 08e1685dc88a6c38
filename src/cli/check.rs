//! `clbandwidth check`

use std::env;

use anyhow::Result;
use clap::Args;

use super::{DriverOptions, Exit};
use crate::{
    case::Grade,
    measure::{checks, devices},
    report,
    text::say,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth check
  clbandwidth check --driver ./libmali-g13p0.so --json")]
pub struct Options {
    /// A number from `devices`, part of a name, gpu or cpu [default: the first GPU]
    #[arg(long, env = "CLBANDWIDTH_DEVICE", value_name = "D")]
    device: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    driver: DriverOptions,
}

pub fn main(options: Options) -> Result<Exit> {
    let target = devices::choose(&options.driver.launcher(&env::current_exe()?)?, options.device.as_deref(), None)?;
    let show = |text: String| (!options.json).then(|| say(text));
    show(report::devices::title(&target.device));
    let mut results = Vec::new();
    for result in checks::run(&target) {
        let (check, graded) = result?;
        show(report::checks::line(check, &graded));
        results.push((check, graded));
    }
    say(if options.json { report::checks::json(&target.device, &results)? } else { report::checks::tally(&results) });
    Ok(if results.iter().any(|(_, graded)| graded.grade == Grade::Fail) { Exit::Finding } else { Exit::Clean })
}
