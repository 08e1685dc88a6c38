//! `clbandwidth check`

use std::{env, time::Duration};

use anyhow::{Result, ensure};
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
  clbandwidth check --soak 600
  clbandwidth check --driver ./libmali-g13p0.so --json")]
pub struct Options {
    /// A number from `devices`, part of a name, gpu or cpu [default: the first GPU]
    #[arg(long, env = "CLBANDWIDTH_DEVICE", value_name = "D")]
    device: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    soak: SoakOption,
    #[command(flatten)]
    driver: DriverOptions,
}

#[derive(Args, Debug)]
pub struct SoakOption {
    /// How long to look for rare wrong data; 0 leaves that out. A slow device may take three times as long
    #[arg(long = "soak", env = "CLBANDWIDTH_SOAK", value_name = "SECONDS", default_value = "8", value_parser = parse_soak)]
    pub time: Duration,
}

fn parse_soak(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!((0.0..=86_400.0).contains(&seconds), "give 0 to 86400 seconds");
    Ok(Duration::from_secs_f64(seconds))
}

pub fn main(options: Options) -> Result<Exit> {
    let target = devices::choose(&options.driver.launcher(&env::current_exe()?)?, options.device.as_deref(), None)?;
    let show = |text: String| (!options.json).then(|| say(text));
    show(report::devices::title(&target.device));
    let mut results = Vec::new();
    for result in checks::run(&target, options.soak.time) {
        let (check, graded) = result?;
        show(report::checks::line(&check, &graded));
        results.push((check, graded));
    }
    say(if options.json { report::checks::json(&target.device, &results)? } else { report::checks::tally(&results) });
    Ok(if results.iter().any(|(_, graded)| graded.grade == Grade::Fail) { Exit::Finding } else { Exit::Clean })
}
