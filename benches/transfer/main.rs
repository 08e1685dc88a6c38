//! `cargo bench`: Criterion's pass over the cases, and then the ordinary rounds on those that it selected.
//!
//! Criterion's samples are unshuffled and come from one process, so they are no round, and no verdict rests on them.

mod arguments;
mod pass;
mod transfers;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use arguments::Arguments;
use clap::Parser;
use clbandwidth::{
    cli::{self, Exit, OutOption, run},
    setup::Device,
    store::Row,
    text::{remark, say},
};

/// The command line is Criterion's, so `run`'s options come from the environment alone.
#[derive(Parser)]
struct BenchOptions {
    #[command(flatten)]
    out: OutOption,
    #[command(flatten)]
    run: run::Options,
}

fn main() -> ExitCode {
    cli::code(bench(cli::parse(["clbandwidth run".into()]), &Arguments::get()))
}

fn bench(options: BenchOptions, arguments: &Arguments) -> Result<Exit> {
    let out = options.out.folder();
    let mut criterion = pass::criterion(arguments);
    let mut plan = options.run.plan(&out, env!("CARGO_BIN_EXE_clbandwidth").as_ref())?;
    if arguments.has("--list") {
        let cases = if arguments.lists_for_parent() { plan.cases } else { plan.cases_on(&Device::default()) };
        pass::list(&mut criterion, &cases);
        return Ok(Exit::Clean);
    }
    let mut selected = arguments.selected_cases()?;
    ensure!(
        !selected.is_empty(),
        "the filter matches no case; `cargo bench -- --list` shows them, and CLBANDWIDTH_SUITE=full adds more"
    );
    plan.narrow_to(selected.clone());
    if options.run.sweep.list {
        plan.cases_on(&Device::default()).iter().filter(|case| selected.contains(case)).for_each(say);
        return Ok(Exit::Clean);
    }

    let target = plan.target()?;
    if plan.interrupted.is_some() {
        return options.run.measure_and_report(&out, &plan, plan.begin(&out, target)?);
    }
    if arguments.measures() {
        out.prepare()?;
    }
    let supported = plan.cases_on(&target.device);
    selected.retain(|case| supported.contains(case));
    let findings = pass::run(&mut criterion, &target, &selected, arguments)?;
    if arguments.names_a_baseline() {
        remark(
            "note: Criterion's own verdicts see only one process on each side, and often flag unchanged code. \
             For one to rely on, set CLBANDWIDTH_BASELINE=RUN or use `clbandwidth compare`.",
        );
    }
    if !arguments.measures() {
        return Ok(if findings.is_empty() { Exit::Clean } else { Exit::Finding });
    }

    let mut side = plan.begin(&out, target)?;
    // A fault may not show a second time, and must not be forgotten.
    for (case, problem) in findings {
        side.writer.append(Row { round: 1, case, outcome: Err(problem) })?;
    }
    options.run.measure_and_report(&out, &plan, side)
}
