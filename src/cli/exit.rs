//! Exit codes.

use std::process::ExitCode;

use anyhow::{Result, anyhow};

use crate::text::{remark, stdout_error};

/// How a command that could run came out. Of two, the greater goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Clean,
    NoVerdict,
    Finding,
}

pub fn code(result: Result<Exit>) -> ExitCode {
    let printed =
        |exit| stdout_error().map_or(Ok(exit), |error| Err(anyhow!("cannot write to standard output: {error}")));
    ExitCode::from(match result.and_then(printed) {
        Ok(Exit::Clean) => 0,
        Ok(Exit::Finding) => 1,
        Ok(Exit::NoVerdict) => 3,
        Err(error) => {
            remark(format!("error: {error:#}"));
            2
        }
    })
}
