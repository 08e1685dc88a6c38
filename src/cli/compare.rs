//! `clbandwidth compare`

use anyhow::{Result, ensure};
use clap::Args;
use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::{Exit, judging::Judging};
use crate::{
    analysis::verdict::{Evidence, Obstacle, same_history},
    report::comparison::Format,
    store::{Environment, Out, Run},
    text::remark,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth compare results/OLD results/NEW
  clbandwidth compare g6p0-01eac0 g13p0-01eac0 --must-detect 50 --format junit

Exits with 1 on a regression, and with 3 where there is no verdict.")]
pub struct Options {
    /// A run's folder, its rounds.csv or its name; or a label or a driver's name, for all its runs
    old: String,
    /// The same
    new: String,
    #[command(flatten)]
    judging: Judging,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let open = |name: &str| -> Result<Vec<_>> {
        out.find_all(name)?.par_iter().map(|path| Ok(Evidence::of(&Run::open(path)?))).collect()
    };
    let (old, new) = rayon::join(|| open(&options.old), || open(&options.new));
    let (old, new) = (old?, new?);
    let [old, new] = comparable(&old, &new)?;
    options.judging.give_verdict(out, &old, &new, options.format)
}

/// A label or a driver may stand for runs of several devices, and for the very run that it is held against.
fn comparable<'a>(old: &'a [Evidence], new: &'a [Evidence]) -> Result<[Vec<&'a Evidence>; 2]> {
    let alike = |one: &Environment, other: &Environment| {
        same_history(one, other) && Obstacle::between(one, other, false).is_none()
    };
    let mut sides = [old, new].map(|runs| runs.iter().collect_vec());
    if sides.iter().all(|runs| runs.len() == 1) {
        return Ok(sides);
    }
    let (larger, smaller) = if old.len() > new.len() { (0, new) } else { (1, old) };
    sides[larger].retain(|run| smaller.iter().all(|other| other.name != run.name));
    ensure!(!sides[larger].is_empty(), "OLD and NEW stand for the same runs");

    let latest_pair =
        iproduct!(&sides[1], &sides[0]).filter(|(new, old)| alike(&old.environment, &new.environment)).last();
    if let Some((&anchor, _)) = latest_pair {
        for run in
            sides.iter_mut().flat_map(|runs| runs.extract_if(.., |run| !alike(&run.environment, &anchor.environment)))
        {
            remark(format!(
                "note: passing over {}, which is of another device, or was measured in another way",
                run.name
            ));
        }
    }
    // The spread between two drivers would pass for noise, and hide a regression.
    for (name, runs) in ["OLD", "NEW"].iter().zip(&sides) {
        let devices = runs.iter().map(|run| &run.environment.setup.device);
        ensure!(
            devices.clone().array_combinations().all(|[one, other]| one.same_driver(other)),
            "{name} stands for runs of several drivers or builds ({}): name one run, or a label of one driver",
            devices.map(|device| device.driver_name()).unique().join(", ")
        );
    }
    Ok(sides)
}
