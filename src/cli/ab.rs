//! `clbandwidth ab`

use std::{env, path::Path};

use anyhow::{Context, Result};
use clap::{Args, builder::BoolishValueParser};
use itertools::Itertools;

use super::{
    DriverOptions, Exit,
    judging::Judging,
    sweep::{self, Filters, Sweep},
};
use crate::{
    analysis::verdict::Evidence,
    case::Case,
    measure::{devices::Target, rounds},
    report::{self, comparison::Format},
    store::{Environment, Out},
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
    /// Print the cases instead of measuring them
    #[arg(long, env = "CLBANDWIDTH_LIST", value_parser = BoolishValueParser::new())]
    list: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    driver: DriverOptions,
    #[command(flatten)]
    judging: Judging,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let cases = options.filters.cases()?;
    if options.list {
        say(cases.iter().join("\n"));
        return Ok(Exit::Clean);
    }
    let (old_target, old) = options.side("old", &options.old_driver, &options.old_env, &cases)?;
    let (new_target, new) = options.side("new", &options.new_driver, &options.new_env, &cases)?;
    options.judging.foresee(&old, &new);
    let new = Environment { seed: old.seed, ..new };
    let mut sides = [sweep::begin(out, old_target, old)?, sweep::begin(out, new_target, new)?];
    let names = sides.each_ref().map(|side| side.writer.run().name.clone());
    for (side, partner) in sides.iter_mut().zip(names.iter().rev()) {
        side.writer.update(|environment| environment.partner = Some(partner.clone()))?;
    }

    rounds::complete(&mut sides).with_context(|| {
        format!("the runs have stopped. `clbandwidth compare {}` judges what was measured. The cause", names.join(" "))
    })?;
    let runs = sides.map(|side| side.writer.into_run());
    for run in &runs {
        remark(format!("Report: {}", report::publish(out, run)?.display()));
    }
    let [old, new] = runs.each_ref().map(Evidence::of);
    let verdict = options.judging.give_verdict(out, &[&old], &[&new], options.format)?;
    Ok(if new.findings() > 0 { Exit::Finding } else { verdict })
}

impl Options {
    fn side(
        &self,
        name: &str,
        driver: &Option<String>,
        variables: &[(String, String)],
        cases: &[Case],
    ) -> Result<(Target, Environment)> {
        let mut launcher = self.driver.launcher(&env::current_exe()?)?;
        launcher.settings.driver = driver.clone().or(launcher.settings.driver);
        launcher.settings.env = variables.to_vec();
        launcher.settings.has_partner = true;
        let target = self.sweep.target(launcher).with_context(|| format!("on the {name} side"))?;
        let environment = self.sweep.environment(&target, cases.to_vec())?;
        let label = environment.label.as_ref().map(|label| format!("{label}-{name}"));
        Ok((target, Environment { label, settings: variables.iter().map(for_the_record).collect(), ..environment }))
    }
}

fn parse_setting(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).context("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// Runs get shared, and folders may name a user.
fn for_the_record((name, value): &(String, String)) -> String {
    match Path::new(value).file_name().filter(|_| value.starts_with(['/', '~']) || value.contains(":/")) {
        Some(last) => format!("{name}=.../{}", last.display()),
        None => format!("{name}={value}"),
    }
}
