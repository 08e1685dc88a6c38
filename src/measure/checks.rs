//! Runs the driver checks.

use std::time::Duration;

use anyhow::{Result, bail};
use strum::VariantArray;

use super::{devices::Target, link::Link, soak};
use crate::{
    case::{Check, Grade, Graded, SoakRoute},
    protocol::{Open, RunCheck, Soak},
};

#[derive(Clone, Copy, derive_more::Display)]
enum Step {
    Check(Check),
    Soak(SoakRoute),
}

/// Gives each check's name and grade. The routes of the soak come last, and share `soak_time`; zero leaves them out.
///
/// Each check runs as the iterator reaches it. After a failure, a crash or a hang, the next gets a new worker.
pub fn run(target: &Target, soak_time: Duration) -> impl Iterator<Item = Result<(String, Graded)>> {
    let routes = if soak_time.is_zero() { &[] } else { SoakRoute::VARIANTS };
    let steps = Check::VARIANTS.iter().copied().map(Step::Check).chain(routes.iter().copied().map(Step::Soak));
    let mut healthy = None;
    steps.map(move |step| {
        let mut worker = healthy.take().map_or_else(|| Worker::start(target), Ok)?;
        let graded = match step {
            Step::Check(check) => worker.link.ask(&RunCheck(target.address, check)).unwrap_or_else(Graded::from),
            Step::Soak(route) => worker.soak(target, route, soak_time / routes.len() as u32),
        };
        if worker.link.is_lost() {
            // That is no fault of the driver's.
            bail!(graded.note);
        }
        healthy = (graded.grade != Grade::Fail).then_some(worker);
        Ok((step.to_string(), graded))
    })
}

struct Worker {
    link: Link,
    is_open: bool,
}

impl Worker {
    fn start(target: &Target) -> Result<Self> {
        Ok(Self { link: target.launcher.start()?, is_open: false })
    }

    fn soak(&mut self, target: &Target, route: SoakRoute, time: Duration) -> Graded {
        if !self.is_open
            && let Err(problem) = self.link.ask(&Open(target.address))
        {
            return problem.into();
        }
        self.is_open = true;
        soak::run(route, time, |batch| self.link.ask(&Soak(batch)))
    }
}
