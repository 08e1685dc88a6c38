//! `clbandwidth report`

use anyhow::Result;
use clap::Args;

use super::Exit;
use crate::{report, store::Out, text::say};

#[derive(Args, Debug)]
pub struct Options {
    /// A run's folder, its rounds.csv or its name [default: the latest run]
    run: Option<String>,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let run = out.find(options.run.as_deref())?;
    say(report::publish(out, &run)?.display());
    Ok(Exit::Clean)
}
