//! `clbandwidth compare`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;

use super::{Exit, filters::Filters, judging::Judging};
use crate::{
    analysis::verdict::{Comparison, Evidence, Rules, Sides},
    store::{Out, Run},
    text::remark,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth compare released latest
  clbandwidth compare g6p0 g13p0 --job upload --accept upload/map=30% --format junit

Exits with 1 on a regression, and with 3 where there is no verdict.")]
pub struct Options {
    /// A run's folder, its rounds.csv, its name or `latest`; or a label or a driver's name, for all its runs
    old: String,
    /// The same
    new: String,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    judging: Judging,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let (old, new) = (out.find_all(&options.old)?, out.find_all(&options.new)?);
    // Otherwise a gate would pass when its new run was never made.
    ensure!(old != new || options.old == options.new, "OLD and NEW stand for the same runs");
    let open = |paths: &[PathBuf]| -> Result<Vec<_>> {
        paths.par_iter().map(|path| Ok(Evidence::of(&Run::open(path)?))).collect()
    };
    let (old, new) = rayon::join(|| open(&old), || open(&new));
    let (old, new) = (old?, new?);
    let Sides { old, new, passed_over } = Sides::choose(&old, &new)?;
    for run in passed_over {
        remark(format!("note: passing over {}, which is of another device, or was measured in another way", run.name));
    }
    let rules = Rules { filter: options.filters.filter(), ..options.judging.rules() };
    rules.filter.check(old.iter().chain(&new).flat_map(|run| run.cases()))?;
    rules.check_accepted(old.iter().chain(&new).map(|run| &run.environment))?;
    options.judging.give_verdict(out, &Comparison::of(&old, &new, &rules))
}
