//! `clbandwidth ab`

use std::env;

use anyhow::{Context, Result};
use clap::Args;
use itertools::Itertools;

use super::{
    Exit,
    judging::Judging,
    measuring::{Measuring, Sweep},
    publishing::publish,
};
use crate::{
    analysis::verdict::{Comparison, Evidence, Purpose, Rules},
    plan::{Pair, SideChoices},
    setup::Device,
    store::Out,
    text::{remark, say},
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth ab --old-driver g6p0/libmali.so --new-driver g13p0/libmali.so
  clbandwidth ab --new-env POCL_AFFINITY=1 --suite quick

Exits as `compare` does, and with 1 if a case fails on the new side.")]
pub struct Options {
    /// The old side's vendor library or .icd file [default: as --driver]
    #[arg(long, value_name = "PATH")]
    old_driver: Option<String>,
    /// The new side's
    #[arg(long, value_name = "PATH")]
    new_driver: Option<String>,
    /// An environment variable for the old side; may be repeated
    #[arg(long, value_name = "K=V", value_parser = parse_setting)]
    old_env: Vec<(String, String)>,
    /// One for the new side
    #[arg(long, value_name = "K=V", value_parser = parse_setting)]
    new_env: Vec<(String, String)>,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    judging: Judging,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let selection = options.sweep.selection();
    if options.sweep.list {
        say(selection.cases()?.iter().filter(|&&case| selection.suits(case, &Device::default())).join("\n"));
        return Ok(Exit::Clean);
    }
    let sides = [
        SideChoices { driver: options.old_driver, variables: options.old_env },
        SideChoices { driver: options.new_driver, variables: options.new_env },
    ];
    let pair = Pair::new(&options.measuring.choices(&env::current_exe()?)?, sides, &selection, options.sweep.rounds)?;
    let rules = Rules { filter: options.sweep.filters.filter(), purpose: Purpose::Gate, ..options.judging.rules() };
    rules.check_accepted([&pair.old, &pair.new])?;
    options.judging.warn_if_incomparable(&pair.old, &pair.new);
    let runs = pair.measure(out)?;

    for page in runs.iter().filter_map(|run| publish(out, run)) {
        remark(format!("Report: {}", page.display()));
    }
    let [old, new] = runs.each_ref().map(Evidence::of);
    options.judging.give_verdict(out, &Comparison::of(&[&old], &[&new], &rules))
}

fn parse_setting(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).context("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}
