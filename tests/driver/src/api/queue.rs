//! Queues, markers and events.

use opencl_sys::*;

use crate::call::{Call, Outcome, list, properties, require, value};
use crate::identity;
use crate::objects::{Context, Handle, Object, get, handles};
use crate::rules::{Effect, Feature, lacks};
use crate::schedule::{Event, Queue, Submission, finish, flush, status, wait};

const PROPERTIES: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub fn offered_properties() -> cl_command_queue_properties {
    if lacks(Feature::Profiling) { PROPERTIES & !CL_QUEUE_PROFILING_ENABLE } else { PROPERTIES }
}

fn create(context: Handle, device: Handle, properties: u64) -> Outcome<Handle> {
    let context = get::<Context>(context)?;
    require(handles(&context.devices).contains(&device), CL_INVALID_DEVICE)?;
    require(properties & !PROPERTIES == 0, CL_INVALID_VALUE)?;
    require(properties & !offered_properties() == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    if properties & CL_QUEUE_PROFILING_ENABLE != 0 {
        Call::step("profiling-queue", 0)?;
    }
    let device = get(device)?;
    Ok(Object::new(Queue { context, device, properties, error: Default::default() }).publish())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateCommandQueue(
    context: Handle,
    device: Handle,
    properties: cl_command_queue_properties,
    status: Option<&mut cl_int>,
) -> Handle {
    Call::to("clCreateCommandQueue").create(status, |_| create(context, device, properties))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Handle,
    device: Handle,
    pairs: *const isize,
    status: Option<&mut cl_int>,
) -> Handle {
    Call::to("clCreateCommandQueueWithProperties").create(status, |_| {
        require(identity::current().is_opencl_2(), CL_INVALID_OPERATION)?;
        let mut pairs = properties(pairs).into_iter();
        let bits = pairs.find(|pair| pair.0 == CL_QUEUE_PROPERTIES as isize);
        create(context, device, bits.map_or(0, |pair| pair.1 as u64))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetCommandQueueInfo(
    queue: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetCommandQueueInfo", parameter).answer((room, answer, size), |call| {
        let queue = get::<Queue>(queue)?;
        Ok(match parameter {
            CL_QUEUE_CONTEXT => value(queue.context.handle()),
            CL_QUEUE_DEVICE => value(queue.device.handle()),
            CL_QUEUE_REFERENCE_COUNT => queue.reference_count(call),
            CL_QUEUE_PROPERTIES if call.has(Effect::WrongQueueProperties) => {
                value(queue.properties ^ CL_QUEUE_PROFILING_ENABLE)
            }
            CL_QUEUE_PROPERTIES => value(queue.properties),
            _ => return Err(CL_INVALID_VALUE),
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clFlush(queue: Handle) -> cl_int {
    Call::to("clFlush").status(|_| get(queue).map(|queue| flush(&queue)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clFinish(queue: Handle) -> cl_int {
    Call::to("clFinish").status(|_| finish(&get(queue)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMarkerWithWaitList(
    queue: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::to("clEnqueueMarkerWithWaitList")
        .status(|call| Submission::new(call, queue, count, events, event)?.submit(CL_COMMAND_MARKER, || Ok(())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueBarrierWithWaitList(
    queue: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::to("clEnqueueBarrierWithWaitList")
        .status(|call| Submission::new(call, queue, count, events, event)?.submit(CL_COMMAND_BARRIER, || Ok(())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clWaitForEvents(count: cl_uint, events: *const Handle) -> cl_int {
    Call::to("clWaitForEvents").status(|_| {
        let events = list(events, count as usize);
        require(!events.is_empty(), CL_INVALID_VALUE)?;
        events.iter().try_for_each(|&event| {
            let event = get::<Event>(event)?;
            wait(&event).or(Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetEventInfo(
    event: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetEventInfo", parameter).answer((room, answer, size), |call| {
        let event = get::<Event>(event)?;
        Ok(match parameter {
            CL_EVENT_COMMAND_QUEUE => value(event.queue.handle()),
            CL_EVENT_CONTEXT => value(event.queue.context.handle()),
            CL_EVENT_COMMAND_TYPE => value(event.command_type),
            CL_EVENT_REFERENCE_COUNT => event.reference_count(call),
            CL_EVENT_COMMAND_EXECUTION_STATUS => value(status(&event)),
            _ => return Err(CL_INVALID_VALUE),
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetEventProfilingInfo(
    event: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetEventProfilingInfo", parameter).answer((room, answer, size), |call| {
        let event = get::<Event>(event)?;
        let profiled = event.queue.properties & CL_QUEUE_PROFILING_ENABLE != 0;
        let ran = event.ran.get().filter(|_| profiled);
        let ran = ran.ok_or(CL_PROFILING_INFO_NOT_AVAILABLE)?;
        let time = match parameter {
            CL_PROFILING_COMMAND_QUEUED | CL_PROFILING_COMMAND_SUBMIT => event.queued,
            CL_PROFILING_COMMAND_START => ran.start,
            CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => ran.end,
            _ => return Err(CL_INVALID_VALUE),
        };
        Ok(value(if call.has(Effect::ZeroTimes) {
            0
        } else if call.has(Effect::ReversedTimes) {
            (1 << 50) - time
        } else {
            time
        }))
    })
}
