//! A command queue, and waiting for it.

use std::{
    cell::{Cell, RefCell},
    ptr::{null, null_mut},
};

use cl3::ext::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, cl_bool, cl_command_queue,
    cl_command_queue_properties, cl_context, cl_device_id, cl_event,
};
use opencl3::{context::Context, error_codes::CL_INVALID_QUEUE_PROPERTIES};

use super::{call, create};
use crate::{
    case::{ProblemKind, QueueMode},
    units::Seconds,
    worker::error::{Error, Result},
};

/// When the host waits for a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// The call blocks.
    Now,
    Later,
}

/// Lasts as long as the worker.
pub struct Queue {
    pub(super) handle: cl_command_queue,
    mode: QueueMode,
    /// Whether a command may not have completed.
    pub(super) is_pending: Cell<bool>,
    /// On a profiling queue, the transfers since `device_time`.
    events: RefCell<Vec<Event>>,
}

impl Queue {
    pub fn new(context: &Context, device: cl_device_id, mode: QueueMode) -> Result<Self> {
        let properties = match mode {
            QueueMode::InOrder => 0,
            QueueMode::OutOfOrder => CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
            QueueMode::Profiling => CL_QUEUE_PROFILING_ENABLE,
        };
        // SAFETY: the context is alive.
        let handle = unsafe { create_queue(context.get(), device, properties) }?;
        Ok(Self { handle, mode, is_pending: Cell::new(false), events: RefCell::default() })
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFlush(self.handle)) }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        unsafe { call!(clFinish(self.handle)) }?;
        self.is_pending.set(false);
        Ok(())
    }

    /// As `finish`, but makes no call where a program would know that it needs none: after a blocking call.
    pub fn finish_pending(&self) -> Result<()> {
        if self.is_pending.get() { self.finish() } else { Ok(()) }
    }

    /// Makes later commands wait for earlier ones, which an in-order queue does anyway.
    pub fn order(&self) -> Result<()> {
        if self.mode != QueueMode::OutOfOrder {
            return Ok(());
        }
        // SAFETY: the queue is alive.
        unsafe { call!(clEnqueueBarrierWithWaitList(self.handle, 0, null(), null_mut())) }
    }

    /// Runs `enqueue` with its blocking flag and the place for its event: none, unless the queue profiles.
    pub(super) fn transfer<T>(
        &self,
        wait: Wait,
        enqueue: impl FnOnce(cl_bool, *mut cl_event) -> Result<T>,
    ) -> Result<T> {
        let (blocks, profiles) = (wait == Wait::Now, self.mode == QueueMode::Profiling);
        let mut event = null_mut();
        self.is_pending.set(true);
        let result = enqueue(blocks.into(), if profiles { &raw mut event } else { null_mut() })?;
        self.is_pending.set(!blocks || self.mode == QueueMode::OutOfOrder);
        if profiles {
            self.events.borrow_mut().push(Event(event));
        }
        Ok(result)
    }

    /// Runs `enqueue` with the place for an event, which the caller gets.
    pub(super) fn with_event(&self, enqueue: impl FnOnce(*mut cl_event) -> Result<()>) -> Result<Event> {
        let mut event = null_mut();
        self.is_pending.set(true);
        enqueue(&raw mut event)?;
        Ok(Event(event))
    }

    /// What the transfers since the last call took by the device's clock, unless one of its times cannot be true.
    pub fn device_time(&self) -> Option<Seconds> {
        self.events.take().iter().map(Event::duration).sum::<Option<Seconds>>().filter(|time| time.0 > 0.0)
    }
}

/// # Safety
/// `context` must be alive.
pub(super) unsafe fn create_queue(
    context: cl_context,
    device: cl_device_id,
    properties: cl_command_queue_properties,
) -> Result<cl_command_queue> {
    // SAFETY: the caller vouches for the context, and the driver checks that the device is one of its own.
    let created = unsafe { create!(clCreateCommandQueue(context, device, properties)) };
    match created {
        // Mesa offers profiling, and refuses it where the kernel's driver gives no timestamps.
        Err(Error::Driver(error)) if error.code == CL_INVALID_QUEUE_PROPERTIES && properties != 0 => {
            Err(Error::new(ProblemKind::Unsupported, "the driver refuses this kind of queue"))
        }
        created => created,
    }
}

pub struct Event(cl_event);

impl Event {
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the list is this one live event.
        unsafe { call!(clWaitForEvents(1, &self.0)) }
    }

    fn duration(&self) -> Option<Seconds> {
        use cl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START, get_event_profiling_info};
        let nanoseconds = |moment| get_event_profiling_info(self.0, moment).ok().map(u64::from);
        let (start, end) = (nanoseconds(CL_PROFILING_COMMAND_START)?, nanoseconds(CL_PROFILING_COMMAND_END)?);
        (0 < start && start < end).then(|| Seconds((end - start) as f64 / 1e9))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this is our one reference. Nothing can be done about a failure.
        let _ = unsafe { cl3::event::release_event(self.0) };
    }
}
