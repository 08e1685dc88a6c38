//! The command line: a thin file for each command.

mod exit;
mod options;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
pub use exit::Exit;
pub use options::{DriverOptions, OutOption};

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
    /// Answer requests on standard input (what `--worker` starts)
    #[command(hide = true)]
    Worker,
}

pub fn main() -> ExitCode {
    exit::code(dispatch(Cli::parse()))
}

fn dispatch(cli: Cli) -> Result<Exit> {
    let _out = cli.out.folder();
    match cli.command {
        Command::Worker => Ok(crate::worker::serve().map(|()| Exit::Clean)?),
    }
}
