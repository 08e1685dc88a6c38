//! Short checks of what transfers rest on.
//!
//! They release their objects themselves, since that is under test too. A check that fails leaves its objects behind,
//! and its worker is not used again.

mod buffers;
mod contexts;
mod leaks;
mod maps;
mod queues;
mod soak;
mod subject;

use std::{
    fmt::Display,
    thread,
    time::{Duration, Instant},
};

use cl3::ext::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE as OUT_OF_ORDER, CL_QUEUE_PROFILING_ENABLE as PROFILING};
use opencl3::device::Device;
pub use soak::soak;
use subject::Subject;

use super::{
    cl::counted::{Counted, callback_messages, clear_callback_messages},
    error::{Error, Result, require_support},
};
use crate::case::{Check, Grade, Graded, Problem, ProblemKind};

pub fn run(device: Device, check: Check) -> Graded {
    clear_callback_messages();
    let mut graded = Subject::new(device)
        .and_then(|subject| dispatch(&subject, check))
        .unwrap_or_else(|error| Problem::from(error).into());
    if let Some(message) = callback_messages().first() {
        graded.note += &format!("; the driver says \"{message}\"");
    }
    graded
}

fn dispatch(subject: &Subject, check: Check) -> Result<Graded> {
    match check {
        Check::Buffer => buffers::life_cycle(subject),
        Check::MapRead => maps::read(subject),
        Check::MapWrite => maps::write(subject),
        Check::MapImage => maps::image(subject),
        Check::TwoDevices => buffers::two_devices(subject),
        Check::ContextFromList => contexts::from_list(subject),
        Check::ContextFromType => contexts::from_type(subject),
        Check::ContextCallback => contexts::callback(subject),
        Check::ContextReferences => contexts::references(subject),
        Check::QueueInOrder => queues::with_properties(subject, 0),
        Check::QueueProfiling => queues::with_properties(subject, PROFILING),
        Check::QueueOutOfOrder => queues::with_properties(subject, OUT_OF_ORDER),
        Check::QueueOutOfOrderProfiling => queues::with_properties(subject, OUT_OF_ORDER | PROFILING),
        Check::QueueReferences => queues::references(subject),
        Check::ProfilingTimes => queues::profiling_times(subject),
        Check::LeakCounts => leaks::counts(subject),
        Check::LeakMemory => leaks::memory(subject),
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    holds.ok_or_else(|| Error::new(ProblemKind::Failed, otherwise()))
}

/// Whether `holds` comes true in time.
fn eventually(patience: Duration, holds: impl Fn() -> Result<bool>) -> Result<bool> {
    let start = Instant::now();
    while !holds()? && start.elapsed() < patience {
        thread::sleep(Duration::from_millis(10));
    }
    holds()
}

fn compare<T: PartialEq + Display>(what: &str, expected: &[T], actual: &[T]) -> Result<()> {
    match expected.iter().zip(actual).enumerate().find(|(_, (expected, actual))| expected != actual) {
        Some((index, (expected, actual))) => {
            let note = format!("{what}: at index {index}, expected {expected}, actual {actual}");
            Err(Error::new(ProblemKind::WrongData, note))
        }
        None => Ok(()),
    }
}

/// The specification calls a reference count stale, so an odd one is only a warning.
fn reference_steps(object: &impl Counted) -> Result<Graded> {
    let new = object.references()?;
    let second = object.retain()?;
    let retained = object.references()?;
    second.release()?;
    let released = object.references()?;
    let seen = format!("the count is {new} when new, {retained} after a retain and {released} after a release");
    Ok(match (new, retained, released) {
        (1, 2, 1) => Grade::Pass.because(seen),
        _ => Grade::Warning.because(format!("{seen}, where 1, 2 and 1 are usual")),
    })
}
