//! Writing, reading and copying buffers.

use std::array;

use super::{Subject, compare, require_support};
use crate::{
    case::{Grade, Graded},
    worker::{
        cl::counted::{Buffer, Context, Counted, Queue},
        error::Result,
    },
};

fn ints() -> [i32; 16] {
    array::from_fn(|index| index as i32 * 3)
}

pub fn life_cycle(subject: &Subject) -> Result<Graded> {
    subject.with_queue(0, round_trip)?;
    Ok(Grade::Pass.because("16 ints were written, read back and released"))
}

pub fn round_trip(context: &Context, queue: &Queue) -> Result<()> {
    let buffer = Buffer::new(context, size_of_val(&ints()))?;
    // Most of these bytes are zero, as a new buffer's may be. Their complement shows a write that leaves some out.
    for data in [ints(), ints().map(|value| !value)] {
        buffer.write(queue, &data)?.complete()?;
        read_and_compare("written and read back", queue, &buffer, &data)?;
    }
    buffer.release()
}

pub fn two_devices(subject: &Subject) -> Result<Graded> {
    require_support(subject.devices.len() > 1, "the platform has one device")?;
    let context = Context::from_list(subject.platform, &subject.devices[..2])?;
    let first = Queue::new(&context, subject.devices[0], 0)?;
    let second = Queue::new(&context, subject.devices[1], 0)?;
    let size = size_of_val(&ints());
    let (source, target) = (Buffer::new(&context, size)?, Buffer::new(&context, size)?);
    for (here, there) in [(&first, &second), (&second, &first)] {
        source.write(here, &ints())?.complete()?;
        target.write(there, &ints().map(|value| !value))?.complete()?;
        source.copy_to(there, &target, size)?;
        read_and_compare("copied on the other device", here, &target, &ints())?;
    }
    source.release()?;
    target.release()?;
    first.release()?;
    second.release()?;
    context.release()?;
    Ok(Grade::Pass.because("each device copied a buffer that the other had written"))
}

/// The array that the buffer is read into starts out wrong in every byte.
pub fn read_and_compare(what: &str, queue: &Queue, buffer: &Buffer, expected: &[i32]) -> Result<()> {
    let mut actual: Vec<i32> = expected.iter().map(|value| !value).collect();
    let event = buffer.read(queue, &mut actual)?;
    // Before the wait, as a blocking read promises its data on return.
    compare(what, expected, &actual)?;
    event.complete()
}
