//! `clbandwidth devices`

use std::env;

use anyhow::Result;
use clap::Args;

use super::{DriverOptions, Exit};
use crate::{measure::devices::Survey, protocol, report, setup::Machine, text::say};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth devices
  clbandwidth devices --worker \"ssh board clbandwidth\"")]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    driver: DriverOptions,
}

pub fn main(options: Options) -> Result<Exit> {
    let launcher = options.driver.launcher(&env::current_exe()?)?;
    let survey = Survey::take(&launcher)?;
    let machine: Machine = launcher.start()?.ask(&protocol::ReadMachine)?;
    let default = survey.default_device().map(|(index, _)| index);
    if options.json {
        say(report::devices::json(&survey, default.as_ref().ok().copied(), &machine)?);
    } else if let Ok(default) = default {
        say(report::devices::text(&survey, default, &machine));
    }
    default.map(|_| Exit::Clean)
}
