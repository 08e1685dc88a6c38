//! Writing, reading and copying buffers.

use std::array;

use super::{
    require_support,
    session::{Session, Subject, release},
};
use crate::{
    case::{Grade, Graded},
    worker::cl::call,
    worker::error::Result,
};

fn ints() -> [i32; 16] {
    array::from_fn(|index| index as i32 * 3)
}

pub fn life_cycle(subject: &Subject) -> Result<Graded> {
    subject.with_session(0, round_trip)?;
    Ok(Grade::Pass.because("16 ints were written, read back and released"))
}

pub fn round_trip(session: Session) -> Result<()> {
    let buffer = session.buffer(size_of_val(&ints()))?;
    // Most of these bytes are zero, as a new buffer's may be. Their complement shows a write that leaves some out.
    for data in [ints(), ints().map(|value| !value)] {
        session.write(buffer, &data)?;
        session.expect("written and read back", buffer, &data)?;
    }
    release(&[buffer])
}

pub fn two_devices(subject: &Subject) -> Result<Graded> {
    require_support(subject.devices.len() > 1, "the platform has one device")?;
    let context = subject.context(&subject.devices[..2])?;
    let (first, second) =
        (Session::new(context, subject.devices[0], 0)?, Session::new(context, subject.devices[1], 0)?);
    let size = size_of_val(&ints());
    let (source, target) = (first.buffer(size)?, second.buffer(size)?);
    for (here, there) in [(first, second), (second, first)] {
        here.write(source, &ints())?;
        there.write(target, &ints().map(|value| !value))?;
        there.copy(source, target, size)?;
        here.expect("copied on the other device", target, &ints())?;
    }
    release(&[source, target])?;
    first.end()?;
    second.end()?;
    call!(clReleaseContext(context))?;
    Ok(Grade::Pass.because("each device copied a buffer that the other had written"))
}
