//! Whether what is released goes away. A first batch fills the driver's pools before anything is counted.

use std::time::Duration;

use super::{Subject, eventually, require};
use crate::{
    case::{Grade, Graded, ProblemKind},
    units::Bytes,
    worker::{
        cl::counted::{Buffer, Context, Counted, Queue},
        error::Result,
        machine,
    },
};

/// Drivers may free on a thread of their own.
const PATIENCE: Duration = Duration::from_secs(1);

/// Creates, writes and releases so many buffers, each with an event.
fn churn(context: &Context, queue: &Queue, count: u32, size: Bytes) -> Result<()> {
    let data = vec![1_u8; size.0 as usize];
    for _ in 0..count {
        let buffer = Buffer::new(context, data.len())?;
        buffer.write(queue, &data)?.complete()?;
        buffer.release()?;
    }
    queue.finish()
}

pub fn counts(subject: &Subject) -> Result<Graded> {
    const OBJECTS: u32 = 500;
    subject.with_queue(0, |context, queue| {
        let counts = || Result::Ok([context.references()?, queue.references()?]);
        churn(context, queue, 10, Bytes::kib(4))?;
        let before: [u32; 2] = counts()?;
        churn(context, queue, OBJECTS, Bytes::kib(4))?;
        let is_back = eventually(PATIENCE, || Ok(counts()?.iter().zip(before).all(|(&now, then)| now <= then)))?;
        let after = counts()?;
        let seen = format!(
            "over {OBJECTS} buffers and events, the context's count went from {} to {}, and the queue's from {} to {}",
            before[0], after[0], before[1], after[1]
        );
        // A stale count may be a little off. One that grows with the objects is a leak.
        require(after.iter().zip(before).all(|(&now, then)| now.saturating_sub(then) < OBJECTS / 4), || seen.clone())?;
        Ok(if is_back { Grade::Pass } else { Grade::Warning }.because(seen))
    })
}

pub fn memory(subject: &Subject) -> Result<Graded> {
    const OBJECTS: u32 = 128;
    let size = Bytes::mib(1);
    let resident = || machine::resident().ok_or_else(|| ProblemKind::Unsupported.because("/proc cannot be read"));
    subject.with_queue(0, |context, queue| {
        churn(context, queue, OBJECTS / 4, size)?;
        let before = resident()?;
        churn(context, queue, OBJECTS, size)?;
        let growth = || Result::Ok(Bytes(resident()?.0.saturating_sub(before.0)));
        let is_back = eventually(PATIENCE, || Ok(growth()? < size * u64::from(OBJECTS / 4)))?;
        let seen = format!("over {OBJECTS} buffers of {size}, the process grew by {}", growth()?);
        Ok(if is_back { Grade::Pass } else { Grade::Fail }.because(seen))
    })
}
