//! The options of the commands that measure and store a run.

use std::path::Path;

use anyhow::Result;
use clap::{Args, builder::BoolishValueParser, value_parser};

use super::{
    DriverOptions,
    filters::{Filters, axis},
};
use crate::{
    case::{Selection, Suite, parse_amount},
    plan::Choices,
    store::MOST_ROUNDS,
    units::Bytes,
};

/// The device, and the names of its run.
#[derive(Args, Debug)]
#[command(next_help_heading = "Measuring")]
pub struct Measuring {
    /// A number from `devices`, part of a name, gpu or cpu [default: the first GPU]
    #[arg(long, env = "CLBANDWIDTH_DEVICE")]
    device: Option<String>,
    /// A name for this run, which other commands accept
    #[arg(long, env = "CLBANDWIDTH_LABEL", value_name = "TEXT")]
    label: Option<String>,
    /// A name for this board, to keep identical boards apart
    #[arg(long, env = "CLBANDWIDTH_BOARD", value_name = "NAME")]
    board: Option<String>,
    /// The most memory for arrays and buffers [default: three quarters of what is free]
    #[arg(long, env = "CLBANDWIDTH_MAX_MEMORY", value_name = "SIZE", value_parser = parse_amount)]
    max_memory: Option<Bytes>,
    /// Sets the order of measuring [default: random]
    #[arg(long, env = "CLBANDWIDTH_SEED", value_name = "N")]
    seed: Option<u32>,
    #[command(flatten)]
    driver: DriverOptions,
}

impl Measuring {
    /// `binary` is the `clbandwidth` that serves as the worker unless `--worker` says otherwise.
    pub fn choices(&self, binary: &Path) -> Result<Choices> {
        let mut launcher = self.driver.launcher(binary)?;
        launcher.settings.max_memory = self.max_memory;
        Ok(Choices {
            launcher,
            device: self.device.clone(),
            label: self.label.clone(),
            board: self.board.clone(),
            seed: self.seed,
        })
    }
}

/// The cases of `run`, `ab` and `cargo bench`, and how often they are measured.
#[derive(Args, Debug)]
#[command(next_help_heading = "Cases")]
pub struct Sweep {
    /// Print the cases instead of measuring them
    #[arg(long, env = "CLBANDWIDTH_LIST", value_parser = BoolishValueParser::new())]
    pub list: bool,
    /// Passes over the cases, each in a fresh process; a verdict needs 5 [default: 10]
    #[arg(long, env = "CLBANDWIDTH_ROUNDS", value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MOST_ROUNDS)))]
    pub rounds: Option<u32>,
    /// Which series, at which sizes [default: standard]
    #[arg(long, env = "CLBANDWIDTH_SUITE", value_parser = axis::<Suite>())]
    suite: Option<Suite>,
    #[command(flatten)]
    pub filters: Filters,
}

impl Sweep {
    pub fn selection(&self) -> Selection {
        self.filters.filter().selection(self.suite.unwrap_or(Suite::Standard))
    }
}
