//! `clbandwidth run`, whose options and ending `cargo bench` shares.

use std::{env, path::Path};

use anyhow::{Result, ensure};
use clap::Args;

use super::{
    Exit,
    judging::Judging,
    measuring::{Measuring, Sweep},
    publishing::publish,
};
use crate::{
    analysis::verdict::{Comparison, Evidence, Purpose, Rules},
    measure::rounds::Side,
    plan::{self, Plan, Request},
    report::{
        self,
        comparison::{self, Format},
    },
    store::{Out, Run},
    text::say,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth run --suite quick
  clbandwidth run --method read-write,map --sizes 1080p:nv12
  clbandwidth run --baseline results/RUN --label new-driver")]
pub struct Options {
    /// Finish an interrupted run
    #[arg(long, env = "CLBANDWIDTH_RESUME", value_name = "RUN", conflicts_with_all = ["filters", "suite", "rounds", "label", "seed"])]
    resume: Option<String>,
    /// Repeat this run's cases, or those that the filters keep; compare with it, and exit as `compare` does
    #[arg(long, env = "CLBANDWIDTH_BASELINE", value_name = "RUN", conflicts_with = "suite")]
    baseline: Option<String>,
    #[command(flatten)]
    pub sweep: Sweep,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    judging: Judging,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let plan = options.plan(out, &env::current_exe()?)?;
    if options.sweep.list {
        say(plan.listing());
        return Ok(Exit::Clean);
    }
    let side = plan.begin(out, plan.target()?)?;
    options.measure_and_report(out, &plan, side)
}

impl Options {
    /// `binary` is the `clbandwidth` that serves as the worker unless `--worker` says otherwise.
    pub fn plan(&self, out: &Out, binary: &Path) -> Result<Plan> {
        ensure!(
            self.baseline.is_some()
                || (self.judging.format() == Format::Text && self.judging.rules().accepted.0.is_empty()),
            "--format and --accept are for a verdict, and need --baseline"
        );
        let request = Request {
            choices: self.measuring.choices(binary)?,
            selection: self.sweep.selection(),
            filter: self.sweep.filters.filter(),
            rounds: self.sweep.rounds,
            resume: self.resume.clone(),
            baseline: self.baseline.clone(),
        };
        let plan = Plan::new(out, request)?;
        if let Some(baseline) = &plan.baseline {
            self.judging.rules().check_accepted([&baseline.environment])?;
        }
        Ok(plan)
    }

    pub fn measure_and_report(&self, out: &Out, plan: &Plan, side: Side) -> Result<Exit> {
        if let Some(baseline) = &plan.baseline {
            self.judging.warn_if_incomparable(&baseline.environment, &side.writer.run().environment);
        }
        let run = Plan::measure(side)?;

        self.judging.say_beside(report::closing(&run));
        self.judging.say_beside(format!("\nResults: {}", run.folder.display()));
        if let Some(page) = publish(out, &run) {
            self.judging.say_beside(format!("Report:  {}", page.display()));
        }
        let new = Evidence::of(&run);
        let Some(baseline) = &plan.baseline else {
            self.compare_with_previous(out, &run, &new);
            return Ok(if new.findings() > 0 { Exit::Finding } else { Exit::Clean });
        };
        let rules = Rules { filter: self.sweep.filters.filter(), purpose: Purpose::Gate, ..self.judging.rules() };
        self.judging.say_beside(String::new());
        self.judging.give_verdict(out, &Comparison::of(&[&Evidence::of(baseline)], &[&new], &rules))
    }

    /// The user has not asked for this comparison, so it does not change the exit code.
    fn compare_with_previous(&self, out: &Out, run: &Run, new: &Evidence) {
        let Some((old_folder, old)) = plan::previous(out, new) else { return };
        let rules = Rules { must_detect: None, purpose: Purpose::Previous, ..self.judging.rules() };
        let (old, new) = ([&old], [new]);
        say(format!("\n{}", comparison::short(&Comparison::of(&old, &new, &rules))));
        let folders = [&old_folder, &run.folder].map(|folder| folder.to_string_lossy());
        say(format!("In full: clbandwidth compare {}", shell_words::join(folders)));
    }
}
