//! The objects and calls that most checks need.

use std::{
    ffi::{CStr, c_char, c_void},
    mem,
    ptr::{null, null_mut},
    sync::Mutex,
};

use cl3::{context::get_context_info, ext::*};
use opencl3::{device::Device, platform::Platform};

use super::{compare, require};
use crate::{
    setup,
    worker::error::Result,
    worker::{
        cl::{Call, call, create},
        driver,
    },
};

/// The device under test.
pub struct Subject {
    pub device: Device,
    pub described: setup::Device,
    pub platform: Platform,
    /// All the platform's devices that can be used, with this one first.
    pub devices: Vec<cl_device_id>,
}

impl Subject {
    pub fn new(device: Device) -> Result<Self> {
        let platform = Platform::new(device.platform().called("clGetDeviceInfo")?);
        let others = driver::devices(&platform)?.into_iter();
        let others = others.filter(|other| other.id() != device.id() && other.available().unwrap_or(false));
        let devices = [device].into_iter().chain(others).map(|device| device.id()).collect();
        Ok(Self { device, described: driver::describe(device)?, platform, devices })
    }

    pub fn context_properties(&self) -> [cl_context_properties; 3] {
        [CL_CONTEXT_PLATFORM as _, self.platform.id() as _, 0]
    }

    pub fn context(&self, devices: &[cl_device_id]) -> Result<cl_context> {
        let properties = self.context_properties();
        create!(clCreateContext(properties.as_ptr(), devices.len() as _, devices.as_ptr(), Some(notify), null_mut()))
    }

    /// Runs `check` with a context and a queue of this device alone, and releases them.
    pub fn with_session<T>(&self, properties: cl_bitfield, check: impl FnOnce(Session) -> Result<T>) -> Result<T> {
        let context = self.context(&[self.device.id()])?;
        let session = Session::new(context, self.device.id(), properties)?;
        let result = check(session)?;
        session.end()?;
        call!(clReleaseContext(context))?;
        Ok(result)
    }
}

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The error callback of every context.
pub unsafe extern "C" fn notify(text: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if let (false, Ok(mut messages)) = (text.is_null(), MESSAGES.lock()) {
        // SAFETY: the driver passes a C string.
        messages.push(unsafe { CStr::from_ptr(text) }.to_string_lossy().trim().into());
    }
}

pub fn has_callback_messages() -> bool {
    MESSAGES.lock().is_ok_and(|messages| !messages.is_empty())
}

/// Takes what has arrived since the last call.
pub fn callback_messages() -> Vec<String> {
    MESSAGES.lock().map(|mut messages| mem::take(&mut *messages)).unwrap_or_default()
}

pub fn context_count(context: cl_context) -> Result<u32> {
    Ok(get_context_info(context, CL_CONTEXT_REFERENCE_COUNT).called("clGetContextInfo")?.into())
}

/// A queue, and the context that it is in.
#[derive(Clone, Copy)]
pub struct Session {
    pub context: cl_context,
    pub queue: cl_command_queue,
}

impl Session {
    pub fn new(context: cl_context, device: cl_device_id, properties: cl_bitfield) -> Result<Self> {
        Ok(Self { context, queue: create!(clCreateCommandQueue(context, device, properties))? })
    }

    /// Releases the queue.
    pub fn end(self) -> Result<()> {
        call!(clFinish(self.queue))?;
        call!(clReleaseCommandQueue(self.queue))
    }

    pub fn queue_info(self, name: cl_command_queue_info) -> Result<cl3::info_type::InfoType> {
        cl3::command_queue::get_command_queue_info(self.queue, name).called("clGetCommandQueueInfo")
    }

    pub fn queue_count(self) -> Result<u32> {
        Ok(self.queue_info(CL_QUEUE_REFERENCE_COUNT)?.into())
    }

    pub fn buffer(self, size: usize) -> Result<cl_mem> {
        create!(clCreateBuffer(self.context, CL_MEM_READ_WRITE, size, null_mut()))
    }

    pub fn buffer_holding<T>(self, data: &[T]) -> Result<cl_mem> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        create!(clCreateBuffer(self.context, flags, size_of_val(data), data.as_ptr().cast_mut().cast()))
    }

    /// Blocks, and leaves the event to the caller.
    pub fn write_with_event<T>(self, to: cl_mem, data: &[T]) -> Result<cl_event> {
        let (size, from, mut event) = (size_of_val(data), data.as_ptr().cast(), null_mut());
        call!(clEnqueueWriteBuffer(self.queue, to, CL_BLOCKING, 0, size, from, 0, null(), &mut event))?;
        Ok(event)
    }

    pub fn write<T>(self, to: cl_mem, data: &[T]) -> Result<()> {
        complete(self.write_with_event(to, data)?)
    }

    pub fn copy(self, from: cl_mem, to: cl_mem, size: usize) -> Result<()> {
        let mut event = null_mut();
        call!(clEnqueueCopyBuffer(self.queue, from, to, 0, 0, size, 0, null(), &mut event))?;
        complete(event)
    }

    /// Reads the buffer, and compares. The array that it is read into starts out wrong in every byte.
    pub fn expect(self, what: &str, from: cl_mem, expected: &[i32]) -> Result<()> {
        let mut actual: Vec<i32> = expected.iter().map(|value| !value).collect();
        let (size, to, mut event) = (size_of_val(expected), actual.as_mut_ptr().cast(), null_mut());
        call!(clEnqueueReadBuffer(self.queue, from, CL_BLOCKING, 0, size, to, 0, null(), &mut event))?;
        // Before the wait, as a blocking read promises its data on return.
        compare(what, expected, &actual)?;
        complete(event)
    }
}

/// Waits for the event, and releases it.
pub fn complete(event: cl_event) -> Result<()> {
    call!(clWaitForEvents(1, &event))?;
    let status = cl3::event::get_event_info(event, CL_EVENT_COMMAND_EXECUTION_STATUS).called("clGetEventInfo")?;
    let status = i32::from(status);
    require(status == CL_COMPLETE, || format!("an event has status {status} after clWaitForEvents"))?;
    call!(clReleaseEvent(event))
}

pub fn release(objects: &[cl_mem]) -> Result<()> {
    objects.iter().try_for_each(|&object| call!(clReleaseMemObject(object)))
}
