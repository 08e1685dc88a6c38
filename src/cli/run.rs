//! `clbandwidth run`, in steps that `cargo bench` takes too.

use std::{env, path::Path};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, builder::BoolishValueParser};
use itertools::Itertools;

use super::{
    DriverOptions, Exit,
    judging::Judging,
    sweep::{self, Filters, Sweep},
};
use crate::{
    analysis::verdict::Evidence,
    case::{Case, METHOD_REVISION},
    measure::{
        self,
        devices::Target,
        rounds::{self, Side},
    },
    report,
    store::{Out, Run, Writer},
    text::say,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth run --suite quick
  clbandwidth run --method read-write,map --sizes 1920x1080:nv12
  clbandwidth run --baseline results/RUN --label new-driver")]
pub struct Options {
    /// Print the cases instead of measuring them
    #[arg(long, env = "CLBANDWIDTH_LIST", value_parser = BoolishValueParser::new())]
    list: bool,
    /// Finish an interrupted run
    #[arg(long, env = "CLBANDWIDTH_RESUME", value_name = "RUN", conflicts_with_all = ["filters", "rounds", "label", "seed"])]
    resume: Option<String>,
    /// Repeat this run's cases, compare with it, and exit as `compare` does
    #[arg(long, env = "CLBANDWIDTH_BASELINE", value_name = "RUN", conflicts_with = "filters")]
    baseline: Option<String>,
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
    let plan = Plan::new(out, options)?;
    if plan.only_lists() {
        say(plan.cases.iter().join("\n"));
        return Ok(Exit::Clean);
    }
    let target = plan.target(&env::current_exe()?)?;
    let side = plan.begin(target)?;
    plan.finish(side)
}

/// A run that is about to be measured.
pub struct Plan<'a> {
    out: &'a Out,
    options: Options,
    pub cases: Vec<Case>,
    interrupted: Option<Run>,
    baseline: Option<Run>,
}

impl<'a> Plan<'a> {
    pub fn new(out: &'a Out, mut options: Options) -> Result<Self> {
        let open = |run: &Option<String>| run.as_deref().map(|run| out.find(Some(run))).transpose();
        let (interrupted, baseline) = (open(&options.resume)?, open(&options.baseline)?);
        let cases = match interrupted.as_ref().or(baseline.as_ref()) {
            Some(run) => {
                options.sweep.follow(&run.environment);
                run.environment.cases.clone()
            }
            None => options.filters.cases()?,
        };
        if let Some(run) = interrupted.as_ref().filter(|run| run.environment.board != options.sweep.board) {
            bail!("cannot resume {}: it was not begun under this --board", run.name);
        }
        Ok(Self { out, options, cases, interrupted, baseline })
    }

    pub fn only_lists(&self) -> bool {
        self.options.list
    }

    pub fn resumes(&self) -> bool {
        self.interrupted.is_some()
    }

    /// `binary` is the `clbandwidth` that serves as the worker.
    pub fn target(&self, binary: &Path) -> Result<Target> {
        self.options.sweep.target(self.options.driver.launcher(binary)?)
    }

    pub fn begin(&self, target: Target) -> Result<Side> {
        match &self.interrupted {
            Some(run) => resume(run.clone(), target).with_context(|| format!("cannot resume {}", run.name)),
            None => {
                let environment = self.options.sweep.environment(&target, self.cases.clone())?;
                if let Some(baseline) = &self.baseline {
                    self.options.judging.foresee(&baseline.environment, &environment);
                }
                sweep::begin(self.out, target, environment)
            }
        }
    }

    /// Measures the rounds, and reports on them.
    pub fn finish(&self, side: Side) -> Result<Exit> {
        let mut sides = [side];
        let measured = rounds::complete(&mut sides);
        let [side] = sides;
        let run = side.writer.into_run();
        measured.with_context(|| {
            let folder = shell_words::quote(&run.folder.to_string_lossy()).into_owned();
            format!("the run has stopped. What was measured is kept, and `clbandwidth run --resume {folder}` finishes it. The cause")
        })?;

        say(report::closing(&run));
        let page = report::publish(self.out, &run)?;
        say(format!("\nResults: {}\nReport:  {}", run.folder.display(), page.display()));
        let evidence = Evidence::of(&run);
        let verdict = self.options.judging.close(self.out, &run.folder, &evidence, self.baseline.as_ref())?;
        Ok(if evidence.findings() > 0 { Exit::Finding } else { verdict })
    }
}

/// Rounds of one run must be rounds of one thing.
fn resume(run: Run, target: Target) -> Result<Side> {
    let (then, now) = (&run.environment.setup, measure::describe(&target)?);
    ensure!(run.environment.partner.is_none(), "it is one side of an `ab` pair; run `ab` again");
    ensure!(
        run.environment.method_revision == METHOD_REVISION,
        "clbandwidth {} measured it by another method",
        run.environment.tool_version
    );
    ensure!(
        then.device.driver_identity() == now.device.driver_identity(),
        "the driver has changed, from {} to {}",
        then.device.driver_name(),
        now.device.driver_name()
    );
    let differences = then.differences(&now);
    ensure!(differences.is_empty(), "the set-up has changed: {}", differences.iter().join("; "));
    Ok(Side { target, writer: Writer::resume(run)? })
}
