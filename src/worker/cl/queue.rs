//! A command queue, and the buffer commands that several methods share.

use std::{
    ffi::c_void,
    ptr::{null, null_mut},
    slice,
    sync::Mutex,
};

use cl3::ext::{
    CL_BLOCKING, CL_MAP_READ, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE, cl_command_queue,
    cl_device_id, cl_event, cl_map_flags,
};
use opencl3::{context::Context, event::Event};

use super::{Mem, call, create};
use crate::{case::QueueMode, protocol::Reply, units::Seconds};

/// Lasts as long as the worker.
pub struct Queue {
    handle: cl_command_queue,
    mode: QueueMode,
    /// On a profiling queue, the transfers since `device_time`.
    events: Mutex<Vec<Event>>,
}

// SAFETY: since OpenCL 1.1 every call but `clSetKernelArg` may be made from any thread.
unsafe impl Sync for Queue {}

impl Queue {
    pub fn new(context: &Context, device: cl_device_id, mode: QueueMode) -> Reply<Self> {
        let properties = match mode {
            QueueMode::InOrder => 0,
            QueueMode::OutOfOrder => CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
            QueueMode::Profiling => CL_QUEUE_PROFILING_ENABLE,
        };
        let handle = create!(clCreateCommandQueue(context.get(), device, properties))?;
        Ok(Self { handle, mode, events: Mutex::default() })
    }

    pub fn get(&self) -> cl_command_queue {
        self.handle
    }

    pub fn flush(&self) -> Reply<()> {
        call!(clFlush(self.handle))
    }

    pub fn finish(&self) -> Reply<()> {
        call!(clFinish(self.handle))
    }

    /// Makes later commands wait for earlier ones, which an in-order queue does anyway.
    pub fn order(&self) -> Reply<()> {
        match self.mode {
            QueueMode::OutOfOrder => call!(clEnqueueBarrierWithWaitList(self.handle, 0, null(), null_mut())),
            _ => Ok(()),
        }
    }

    /// Runs `enqueue` with the place for its event: none, unless the queue profiles.
    fn profiled<T>(&self, enqueue: impl FnOnce(*mut cl_event) -> Reply<T>) -> Reply<T> {
        if self.mode != QueueMode::Profiling {
            return enqueue(null_mut());
        }
        let mut event = null_mut();
        let result = enqueue(&mut event)?;
        if let Ok(mut events) = self.events.lock() {
            events.push(Event::new(event));
        }
        Ok(result)
    }

    /// What the transfers since the last call took by the device's clock, unless one of its times cannot be true.
    pub fn device_time(&self) -> Option<Seconds> {
        let events = std::mem::take(&mut *self.events.lock().ok()?);
        let took = |event: &Event| {
            let (start, end) = (event.profiling_command_start().ok()?, event.profiling_command_end().ok()?);
            (0 < start && start < end).then(|| Seconds((end - start) as f64 / 1e9))
        };
        events.iter().map(took).sum::<Option<Seconds>>().filter(|time| time.0 > 0.0)
    }

    /// # Safety
    /// Unless the call blocks, `from` must stay as it is until the queue has finished.
    pub unsafe fn write(&self, to: &Mem, from: &[u8], blocking: bool) -> Reply<()> {
        self.profiled(|event| {
            call!(clEnqueueWriteBuffer(
                self.handle,
                to.get(),
                blocking.into(),
                0,
                from.len(),
                from.as_ptr().cast(),
                0,
                null(),
                event
            ))
        })
    }

    /// # Safety
    /// Unless the call blocks, `to` must be left alone until the queue has finished.
    pub unsafe fn read(&self, from: &Mem, to: &mut [u8], blocking: bool) -> Reply<()> {
        self.profiled(|event| {
            call!(clEnqueueReadBuffer(
                self.handle,
                from.get(),
                blocking.into(),
                0,
                to.len(),
                to.as_mut_ptr().cast(),
                0,
                null(),
                event
            ))
        })
    }

    pub fn copy(&self, from: &Mem, to: &Mem, size: usize) -> Reply<()> {
        self.profiled(|event| {
            call!(clEnqueueCopyBuffer(self.handle, from.get(), to.get(), 0, 0, size, 0, null(), event))
        })
    }

    /// Blocks until the first `size` bytes are mapped.
    pub fn map(&self, buffer: &Mem, access: cl_map_flags, size: usize) -> Reply<*mut c_void> {
        self.profiled(|event| {
            create!(clEnqueueMapBuffer(self.handle, buffer.get(), CL_BLOCKING, access, 0, size, 0, null(), event))
        })
    }

    /// Does not wait.
    pub fn unmap(&self, memory: &Mem, mapped: *mut c_void) -> Reply<()> {
        self.profiled(|event| call!(clEnqueueUnmapMemObject(self.handle, memory.get(), mapped, 0, null(), event)))
    }

    /// Maps the buffer, lets `write` fill it, and unmaps it.
    pub fn write_mapped(
        &self,
        buffer: &Mem,
        access: cl_map_flags,
        size: usize,
        write: impl FnOnce(&mut [u8]),
    ) -> Reply<()> {
        let mapped = self.map(buffer, access, size)?;
        // SAFETY: a blocking map gives the host `size` bytes until the unmap.
        write(unsafe { slice::from_raw_parts_mut(mapped.cast(), size) });
        self.unmap(buffer, mapped)
    }

    /// Maps the buffer, shows it to `read`, and unmaps it.
    pub fn read_mapped(&self, buffer: &Mem, size: usize, read: impl FnOnce(&[u8])) -> Reply<()> {
        let mapped = self.map(buffer, CL_MAP_READ, size)?;
        // SAFETY: a blocking map gives the host `size` bytes until the unmap.
        read(unsafe { slice::from_raw_parts(mapped.cast(), size) });
        self.unmap(buffer, mapped)
    }
}
