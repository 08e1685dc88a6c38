//! The command line: a thin file for each command.

mod ab;
mod advise;
mod check;
mod compare;
mod completions;
mod devices;
mod exit;
mod export;
mod filters;
mod frame;
mod history;
mod judging;
mod measuring;
mod options;
mod pack;
mod publishing;
mod report;
pub mod run;

use std::{env, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
pub use exit::{Exit, code};
pub use options::{DriverOptions, OutOption, parse};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(flatten)]
    out: OutOption,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices that can be measured, and describe the machine
    Devices(devices::Options),
    /// See in a few seconds whether a driver can be trusted
    Check(check::Options),
    /// Measure a device, store the results, draw them and give advice
    Run(Box<run::Options>),
    /// Find the design that holds your frame rate, with frames paced as in a product
    Frame(Box<frame::Options>),
    /// Say which method to use, from a stored run
    Advise(advise::Options),
    /// Make the plots and the page of stored runs
    Report(report::Options),
    /// Say whether NEW is slower than OLD, or gives wrong data
    Compare(compare::Options),
    /// Measure two drivers or two settings turn by turn, which finds smaller slowdowns
    Ab(Box<ab::Options>),
    /// Show each device's runs by driver, and where lasting changes began
    History(history::Options),
    /// Print a run as JSON for Bencher or github-action-benchmark
    Export(export::Options),
    /// Put the devices, `check` and a run into one file with nothing personal, to attach to an issue
    Pack(Box<pack::Options>),
    /// Print completions for a shell
    Completions(completions::Options),
    /// Answer requests on standard input (what `--worker` starts)
    #[command(hide = true)]
    Worker,
}

pub fn main() -> ExitCode {
    exit::code(dispatch(parse(env::args_os())))
}

fn dispatch(cli: Cli) -> Result<Exit> {
    let out = cli.out.folder();
    match cli.command {
        Command::Run(options) => run::main(&out, *options),
        Command::Frame(options) => frame::main(&out, *options),
        Command::Advise(options) => advise::main(&out, options),
        Command::Report(options) => report::main(&out, options),
        Command::Compare(options) => compare::main(&out, options),
        Command::Ab(options) => ab::main(&out, *options),
        Command::History(options) => history::main(&out, options),
        Command::Export(options) => export::main(&out, options),
        Command::Pack(options) => pack::main(&out, *options),
        Command::Devices(options) => devices::main(options),
        Command::Check(options) => check::main(options),
        Command::Completions(options) => completions::main(Cli::command(), options),
        Command::Worker => Ok(crate::worker::serve().map(|()| Exit::Clean)?),
    }
}
