//! When an interrupted run may go on: all its rounds must measure the same thing in the same way.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::Choices;
use crate::{
    case::{Case, METHOD_REVISION},
    measure::{self, devices::Target},
    store::{Environment, Run, Writer},
};

/// The rules that need no device.
pub fn check(run: &Run, choices: &Choices) -> Result<()> {
    ensure!(!run.is_packed(), "{}: it is packed", refusal(run));
    same_method(&run.environment, choices).with_context(|| refusal(run))
}

/// The rules about the device and the machine.
pub fn writer(run: &Run, target: &Target) -> Result<Writer> {
    same_setup(&run.environment, target).and_then(|()| Writer::resume(run.clone())).with_context(|| refusal(run))
}

fn same_method(then: &Environment, choices: &Choices) -> Result<()> {
    ensure!(choices.board.is_none() || choices.board == then.board, "it was not begun under this --board");
    ensure!(then.has_cases(), "only a run of `clbandwidth run` can be resumed");
    ensure!(then.partner.is_none(), "it is one side of an `ab` pair; run `ab` again");
    let is_unchanged = |case: &Case| then.revision(case.series) == (METHOD_REVISION, case.series.revision());
    ensure!(then.cases.iter().all(is_unchanged), "clbandwidth {} measured it by another method", then.tool_version);
    Ok(())
}

fn same_setup(then: &Environment, target: &Target) -> Result<()> {
    let (then, now) = (&then.setup, measure::describe(target)?);
    ensure!(
        then.device.same_driver(&now.device),
        "the driver has changed, from {} to {}",
        then.device.driver_name(),
        now.device.driver_name()
    );
    let differences = then.changed_settings(&now);
    ensure!(differences.is_empty(), "the set-up has changed: {}", differences.iter().join("; "));
    Ok(())
}

fn refusal(run: &Run) -> String {
    format!("cannot resume {}", run.name)
}
