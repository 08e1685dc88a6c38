//! `clbandwidth pack`

use std::{env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;

use super::{
    Exit,
    check::SoakOption,
    measuring::{Measuring, Sweep},
    publishing::publish,
};
use crate::{
    analysis::verdict::Evidence,
    case::Grade,
    measure::{
        checks,
        devices::{Survey, Target},
    },
    plan::{Choices, Plan, Request},
    protocol, report,
    store::{Anonymiser, Out, Run, is_pack, pack},
    text::{remark, say},
    units::Bytes,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth pack
  clbandwidth pack latest --output rock-5b.tar.gz

Exits with 1 if a check or a case failed. The file is made all the same.")]
pub struct Options {
    /// A run of this device to pack: its folder, name or label, or `latest` [default: measure a new one]
    #[arg(conflicts_with_all = ["filters", "suite", "rounds"])]
    run: Option<String>,
    /// The file to make [default: the run's name with .tar.gz, under --out]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    soak: SoakOption,
    #[command(flatten)]
    measuring: Measuring,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let choices = options.measuring.choices(&env::current_exe()?)?;
    let stored = options.run.map(|name| out.find(Some(&name))).transpose()?;
    let plan = Plan::new(out, Request::new(choices.clone(), options.sweep.selection(), options.sweep.rounds))?;
    if options.sweep.list {
        say(plan.listing());
        return Ok(Exit::Clean);
    }
    if let Some(path) = &options.output {
        ensure!(!path.exists() || is_pack(path), "{} exists, and is no pack: choose another name", path.display());
    }
    let target = choices.target(stored.as_ref().map(|run| &run.environment))?;
    if let Some(run) = &stored {
        ensure!(
            run.environment.setup.device.same_driver(&target.device),
            "{} was measured with another driver than the one to be checked: name its --driver, or pack a new run",
            run.name
        );
    }

    let devices = devices_json(&choices)?;
    let checked: Vec<_> = checks::run(&target, options.soak.time).try_collect()?;
    remark(format!("Checks: {}", report::checks::tally(&checked)));
    let check = report::checks::json(&target.device, &checked)?;
    let run = stored.map_or_else(|| measure(out, &plan, target), Ok)?;

    let entries = pack::entries(&run, &devices, &check, &Anonymiser::new(&choices.launcher.command)?)?;
    let path = options.output.unwrap_or_else(|| out.0.join(run.name.clone() + pack::SUFFIX));
    pack::write(&path, &entries).with_context(|| format!("cannot write {}", path.display()))?;
    say(format!("Packed: {}", path.display()));
    for pack::Entry { name, about, content } in entries {
        say(format!("  {name:<17} {:>10}  {about}", Bytes(content.len() as u64)));
    }
    say("Left out: folders, the names of users and hosts, and the run's label and board. Attach the file to an issue.");
    let has_failed = checked.iter().any(|(_, graded)| graded.grade == Grade::Fail) || Evidence::of(&run).findings() > 0;
    Ok(if has_failed { Exit::Finding } else { Exit::Clean })
}

fn devices_json(choices: &Choices) -> Result<String> {
    let survey = Survey::take(&choices.launcher)?;
    let machine = choices.launcher.start()?.ask(&protocol::ReadMachine)?;
    Ok(report::devices::json(&survey, survey.default_device().ok().map(|(index, _)| index), &machine)?)
}

/// A run that a driver has brought to a stop is worth packing too.
fn measure(out: &Out, plan: &Plan, target: Target) -> Result<Run> {
    let side = plan.begin(out, target)?;
    let folder = side.writer.run().folder.clone();
    let run = Plan::measure(side).or_else(|error| {
        remark(format!("warning: {error:#}"));
        Run::open(&folder)
    })?;
    publish(out, &run).inspect(|page| remark(format!("Report: {}", page.display())));
    Ok(run)
}
