//! Runs the driver checks.

use anyhow::{Result, bail};
use strum::VariantArray;

use super::devices::Target;
use crate::{
    case::{Check, Grade, Graded},
    protocol,
};

/// Each check runs as the iterator reaches it. After a failure, a crash or a hang, the next gets a new worker.
pub fn run(target: &Target) -> impl Iterator<Item = Result<(Check, Graded)>> {
    let mut healthy = None;
    Check::VARIANTS.iter().map(move |&check| {
        let mut link = healthy.take().map_or_else(|| target.launcher.start(), Ok)?;
        let graded = match link.ask(&protocol::RunCheck(target.address, check)) {
            // That is no fault of the driver's.
            Err(problem) if link.is_lost() => bail!(problem.note),
            reply => reply.unwrap_or_else(Graded::from),
        };
        healthy = (graded.grade != Grade::Fail).then_some(link);
        Ok((check, graded))
    })
}
