//! Queues in each mode, and their events' times.

use cl3::{event::get_event_profiling_info, ext::*};
use opencl3::device::Device;

use super::{
    buffers::round_trip,
    reference_steps, require, require_support,
    session::{Session, Subject, complete, release},
};
use crate::{
    case::{Grade, Graded},
    worker::cl::{Call, call},
    worker::error::Result,
};

const NO_SUCH_MODE: &str = "the device does not offer this mode";

/// One queue for each device of the platform that offers these properties.
pub fn with_properties(subject: &Subject, properties: cl_bitfield) -> Result<Graded> {
    let offers = |&id: &cl_device_id| {
        Device::new(id).queue_on_host_properties().is_ok_and(|offered| offered & properties == properties)
    };
    require_support(offers(&subject.device.id()), NO_SUCH_MODE)?;
    let devices: Vec<_> = subject.devices.iter().copied().filter(offers).collect();
    let context = subject.context(&devices)?;
    for &device in &devices {
        let session = Session::new(context, device, properties)?;
        let read = u64::from(session.queue_info(CL_QUEUE_PROPERTIES)?);
        require(read == properties, || format!("CL_QUEUE_PROPERTIES is {read:#x}, and was set to {properties:#x}"))?;
        let owners = [session.queue_info(CL_QUEUE_DEVICE)?, session.queue_info(CL_QUEUE_CONTEXT)?].map(isize::from);
        require(owners == [device as isize, context as isize], || "the queue names another device or context".into())?;
        round_trip(session)?;
        session.end()?;
    }
    call!(clReleaseContext(context))?;
    Ok(Grade::Pass.because(format!("a queue for each device ({}) read back as set, and moved data", devices.len())))
}

pub fn references(subject: &Subject) -> Result<Graded> {
    subject.with_session(0, |session| {
        let (retain, release) =
            (|| call!(clRetainCommandQueue(session.queue)), || call!(clReleaseCommandQueue(session.queue)));
        reference_steps(|| session.queue_count(), retain, release)
    })
}

pub fn profiling_times(subject: &Subject) -> Result<Graded> {
    require_support(subject.described.profiling, NO_SUCH_MODE)?;
    // Long enough to show on Mali's timer, which counts microseconds.
    let data = vec![1_u8; 4 << 20];
    subject.with_session(CL_QUEUE_PROFILING_ENABLE, |session| {
        let buffer = session.buffer(data.len())?;
        let (first, second) = (timed_write(session, buffer, &data)?, timed_write(session, buffer, &data)?);
        for times @ [queued, submitted, start, end] in [first, second] {
            require(times.is_sorted() && start < end, || {
                format!("a 4 MiB write was queued at {queued} ns, submitted at {submitted}, began at {start} and ended at {end}")
            })?;
        }
        require(first[3] <= second[2], || format!("a write has the times {first:?} ns, and the one after it {second:?}"))?;
        release(&[buffer])
    })?;
    Ok(Grade::Pass.because("queued, submitted, started and ended are in order, for two writes"))
}

fn timed_write(session: Session, buffer: cl_mem, data: &[u8]) -> Result<[u64; 4]> {
    let event = session.write_with_event(buffer, data)?;
    call!(clFinish(session.queue))?;
    let time = |name| get_event_profiling_info(event, name).map(u64::from).called("clGetEventProfilingInfo");
    let times = [
        time(CL_PROFILING_COMMAND_QUEUED)?,
        time(CL_PROFILING_COMMAND_SUBMIT)?,
        time(CL_PROFILING_COMMAND_START)?,
        time(CL_PROFILING_COMMAND_END)?,
    ];
    complete(event).map(|()| times)
}
