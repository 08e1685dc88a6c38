//! Queues and events.

use cl3::{
    command_queue::get_command_queue_info,
    event::{get_event_info, get_event_profiling_info},
    ext::*,
    info_type::InfoType,
};
use opencl3::device::Device;

use super::{Context, Counted};
use crate::{
    case::ProblemKind,
    worker::{
        cl::{Call, call, queue::create_queue},
        error::Result,
    },
};

pub struct Queue(pub(super) cl_command_queue);

impl Queue {
    pub fn new(context: &Context, device: Device, properties: cl_command_queue_properties) -> Result<Self> {
        // SAFETY: the context is alive.
        unsafe { create_queue(context.0, device.id(), properties) }.map(Self)
    }

    pub fn properties(&self) -> Result<cl_command_queue_properties> {
        self.info(CL_QUEUE_PROPERTIES).map(u64::from)
    }

    /// Whether it names these as its own.
    pub fn belongs_to(&self, context: &Context, device: Device) -> Result<bool> {
        let owners = [self.info(CL_QUEUE_CONTEXT)?, self.info(CL_QUEUE_DEVICE)?].map(isize::from);
        Ok(owners == [context.0 as isize, device.id() as isize])
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: our reference keeps the queue alive.
        unsafe { call!(clFinish(self.0)) }
    }

    fn info(&self, name: cl_command_queue_info) -> Result<InfoType> {
        get_command_queue_info(self.0, name).called("clGetCommandQueueInfo")
    }
}

impl Counted for Queue {
    fn references(&self) -> Result<u32> {
        self.info(CL_QUEUE_REFERENCE_COUNT).map(u32::from)
    }

    fn retain(&self) -> Result<Self> {
        // SAFETY: our reference keeps the queue alive.
        unsafe { call!(clRetainCommandQueue(self.0)) }.map(|()| Self(self.0))
    }

    fn release(self) -> Result<()> {
        self.finish()?;
        // SAFETY: the reference is ours to give up.
        unsafe { call!(clReleaseCommandQueue(self.0)) }
    }
}

pub struct Event(cl_event);

impl Event {
    /// The event of the command that `enqueue` makes, given the place for it.
    pub(super) fn of(enqueue: impl FnOnce(&mut cl_event) -> Result<()>) -> Result<Self> {
        let mut event = std::ptr::null_mut();
        enqueue(&mut event).map(|()| Self(event))
    }

    /// When its command was queued, submitted, started and ended, in nanoseconds.
    pub fn times(&self) -> Result<[u64; 4]> {
        let time = |name| get_event_profiling_info(self.0, name).map(u64::from).called("clGetEventProfilingInfo");
        Ok([
            time(CL_PROFILING_COMMAND_QUEUED)?,
            time(CL_PROFILING_COMMAND_SUBMIT)?,
            time(CL_PROFILING_COMMAND_START)?,
            time(CL_PROFILING_COMMAND_END)?,
        ])
    }

    /// Waits for the event, and releases it.
    pub fn complete(self) -> Result<()> {
        // SAFETY: the list is this one live event.
        unsafe { call!(clWaitForEvents(1, &self.0)) }?;
        let status = i32::from(get_event_info(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS).called("clGetEventInfo")?);
        if status != CL_COMPLETE {
            return Err(ProblemKind::Failed
                .because(format!("an event has status {status} after clWaitForEvents"))
                .into());
        }
        // SAFETY: the reference is ours to give up.
        unsafe { call!(clReleaseEvent(self.0)) }
    }
}
