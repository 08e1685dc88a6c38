//! Exit codes.

use std::process::ExitCode;

use anyhow::Result;

use crate::text::remark;

/// How a command that could run came out. Of two, the greater goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Clean,
    NoVerdict,
    Finding,
}

pub fn code(result: Result<Exit>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Exit::Clean) => 0,
        Ok(Exit::Finding) => 1,
        Ok(Exit::NoVerdict) => 3,
        Err(error) => {
            remark(format!("error: {error:#}"));
            2
        }
    })
}
