//! What each job's clock covers: exactly the closure that it gives to the timer. The queue is idle when that starts.

mod both_ways;
mod control;
mod download;
mod launch;
mod on_device;
mod upload;

use super::{
    context::CaseContext,
    device::OpenDevice,
    error::{Error, Result},
    timer::Timer,
    usage::Threads,
};
use crate::{
    case::{Case, Job, ProblemKind},
    protocol::{Effort, Samples},
};

/// Memory that we keep idle is no fault of the driver's, so an allocation that is refused while there is some gets a
/// second try without it. No other error does.
pub fn time(device: &OpenDevice, case: Case, effort: Effort) -> Result<Samples> {
    let device = if case.series.job == Job::CrossDevice { device.with_peer()? } else { device };
    let resources = &device.resources;
    let (keeps_idle_memory, objects_before) = (!resources.pools.is_empty(), resources.objects_made.get());
    let (outcome, mut timer) = attempt(device, case, effort);
    if let Err(error) = outcome {
        let has_new_object = resources.objects_made.get() > objects_before;
        let at_first_use = has_new_object && (!timer.has_begun() || case.series.variant.options().fresh);
        let is_refused_allocation = match &error {
            Error::Driver(error) => error.is_refused_allocation(at_first_use),
            Error::Other(problem) => problem.kind == ProblemKind::NoMemory,
        };
        if !(is_refused_allocation && keeps_idle_memory) {
            return Err(error);
        }
        resources.pools.clear();
        let outcome;
        (outcome, timer) = attempt(device, case, effort);
        outcome?;
    }
    Ok(timer.into_samples())
}

fn attempt(device: &OpenDevice, case: Case, effort: Effort) -> (Result<()>, Timer) {
    let threads =
        if case.series.is_control() { Threads::this_and(&device.threads.helpers) } else { Threads::All(Vec::new()) };
    let mut timer = Timer::new(effort, threads);
    let outcome = CaseContext::new(device, case).and_then(|case| run(&case, &mut timer));
    match &outcome {
        Ok(()) => {}
        Err(Error::Other(problem)) if problem.kind == ProblemKind::Unsupported => {}
        Err(_) => device.recover(),
    }
    (outcome, timer)
}

fn run(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    match case.series.job {
        Job::Upload if case.options.fresh => upload::fresh(case, timer),
        Job::Upload => upload::run(case, timer),
        Job::Download => download::run(case, timer),
        Job::MapCall => download::map_call(case, timer),
        Job::RoundTrip => both_ways::round_trip(case, timer),
        Job::Duplex => both_ways::duplex(case, timer),
        Job::OnDevice | Job::CrossDevice => on_device::run(case, timer),
        Job::Launch => launch::run(case, timer),
        Job::Host => control::run(case, timer),
    }
}
