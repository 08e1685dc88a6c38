//! Queues in each mode, and their events' times.

use cl3::ext::{CL_QUEUE_PROFILING_ENABLE, cl_command_queue_properties};
use opencl3::device::Device;

use super::{Subject, buffers::round_trip, reference_steps, require, require_support};
use crate::{
    case::{Grade, Graded},
    worker::{
        cl::counted::{Buffer, Context, Counted, Queue},
        error::Result,
    },
};

const NO_SUCH_MODE: &str = "the device does not offer this mode";

/// One queue for each device of the platform that offers these properties.
pub fn with_properties(subject: &Subject, properties: cl_command_queue_properties) -> Result<Graded> {
    let offers =
        |device: &Device| device.queue_on_host_properties().is_ok_and(|offered| offered & properties == properties);
    require_support(offers(&subject.device), NO_SUCH_MODE)?;
    let devices: Vec<_> = subject.devices.iter().copied().filter(offers).collect();
    let context = Context::from_list(subject.platform, &devices)?;
    for &device in &devices {
        let queue = Queue::new(&context, device, properties)?;
        let read = queue.properties()?;
        require(read == properties, || format!("CL_QUEUE_PROPERTIES is {read:#x}, and was set to {properties:#x}"))?;
        require(queue.belongs_to(&context, device)?, || "the queue names another device or context".into())?;
        round_trip(&context, &queue)?;
        queue.release()?;
    }
    context.release()?;
    Ok(Grade::Pass.because(format!("a queue for each device ({}) read back as set, and moved data", devices.len())))
}

pub fn references(subject: &Subject) -> Result<Graded> {
    subject.with_queue(0, |_, queue| reference_steps(queue))
}

pub fn profiling_times(subject: &Subject) -> Result<Graded> {
    require_support(subject.described.profiling, NO_SUCH_MODE)?;
    // Long enough to show on Mali's timer, which counts microseconds.
    let data = vec![1_u8; 4 << 20];
    subject.with_queue(CL_QUEUE_PROFILING_ENABLE, |context, queue| {
        let buffer = Buffer::new(context, data.len())?;
        let (first, second) = (timed_write(queue, &buffer, &data)?, timed_write(queue, &buffer, &data)?);
        for times @ [queued, submitted, start, end] in [first, second] {
            require(times.is_sorted() && start < end, || {
                format!("a 4 MiB write was queued at {queued} ns, submitted at {submitted}, began at {start} and ended at {end}")
            })?;
        }
        require(first[3] <= second[2], || format!("a write has the times {first:?} ns, and the one after it {second:?}"))?;
        buffer.release()
    })?;
    Ok(Grade::Pass.because("queued, submitted, started and ended are in order, for two writes"))
}

fn timed_write(queue: &Queue, buffer: &Buffer, data: &[u8]) -> Result<[u64; 4]> {
    let event = buffer.write(queue, data)?;
    queue.finish()?;
    let times = event.times()?;
    event.complete().map(|()| times)
}
