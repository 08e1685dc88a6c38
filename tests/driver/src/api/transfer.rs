//! Reads, writes, copies and fills of buffers. Each is a move of a box between two ends.

use opencl_sys::*;

use crate::bytes::{Extent, Place, line, transfer};
use crate::call::{Call, Outcome, forbid, list, require};
use crate::memory::{Access, Memory, flag_name, overlap};
use crate::objects::{Handle, Shared, get};
use crate::rules::Effect;
use crate::schedule::Submission;

/// The source or target of a transfer.
pub struct End {
    /// `None` for the application's memory.
    pub memory: Option<Shared<Memory>>,
    pub place: Place,
}

impl End {
    pub fn host(pointer: Handle) -> Outcome<Self> {
        require(!pointer.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { memory: None, place: Place::host(pointer) })
    }

    pub fn device(memory: Handle, origin: Extent) -> Outcome<Self> {
        let memory = get::<Memory>(memory)?;
        Ok(Self { place: memory.device.clone().at(origin), memory: Some(memory) })
    }

    pub fn buffer(buffer: Handle, offset: usize) -> Outcome<Self> {
        Self::device(buffer, [offset, 0, 0])
    }

    pub fn rect(mut self, origin: &Extent, [row, slice]: [usize; 2], extent: &Extent) -> Outcome<Self> {
        self.place = self.place.pitched(row, slice, *extent).at(*origin);
        let Place { row_pitch, slice_pitch, .. } = self.place;
        require(row_pitch >= extent[0], CL_INVALID_VALUE)?;
        require(slice_pitch >= row_pitch * extent[1], CL_INVALID_VALUE)?;
        Ok(self)
    }
}

pub fn blocking_name(blocking: cl_bool) -> &'static str {
    if blocking == CL_FALSE { "non-blocking" } else { "blocking" }
}

/// The names by which rules pick out a read or a write.
fn details(buffer: Handle, blocking: cl_bool, host: Handle) -> [&'static str; 3] {
    let alignment = if host.addr().is_multiple_of(64) { "aligned" } else { "misaligned" };
    [alignment, flag_name(buffer), blocking_name(blocking)]
}

pub fn enqueue(
    call: &Call,
    submission: Submission,
    command_type: cl_command_type,
    (from, to): (End, End),
    extent: Extent,
) -> Outcome {
    for (end, other, access) in [(&from, &to, Access::Read), (&to, &from, Access::Write)] {
        let Some(memory) = &end.memory else { continue };
        let context = submission.queue.context.handle();
        require(memory.context.handle() == context, CL_INVALID_CONTEXT)?;
        memory.allow(access, &end.place, extent)?;
        if other.memory.is_none() && command_type != CL_COMMAND_FILL_BUFFER {
            memory.allow_host(access)?;
        }
    }
    let overlapping = overlap(&from.place.span(extent), &to.place.span(extent));
    require(command_type != CL_COMMAND_COPY_BUFFER || !overlapping, CL_MEM_COPY_OVERLAP)?;
    let (damage, wants_data) = (call.damage(), call.has(Effect::RefuseZeroPages));
    submission.submit(command_type, move || {
        // The whole ends move in, so that their objects live until the command has run.
        let (from, to) = (from, to);
        // SAFETY: the device's ends were checked above, and the host's are the caller's promise.
        unsafe {
            forbid(wants_data && from.place.has_zero_page(extent), "a source with a page of zeros")?;
            transfer(&from.place, &to.place, extent, damage);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueReadBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::detailed("clEnqueueReadBuffer", &details(buffer, blocking, host), size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let ends = (End::buffer(buffer, offset)?, End::host(host)?);
        enqueue(call, submission, CL_COMMAND_READ_BUFFER, ends, line(size))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWriteBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::detailed("clEnqueueWriteBuffer", &details(buffer, blocking, host), size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let ends = (End::host(host)?, End::buffer(buffer, offset)?);
        enqueue(call, submission, CL_COMMAND_WRITE_BUFFER, ends, line(size))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyBuffer(
    queue: Handle,
    from: Handle,
    to: Handle,
    from_offset: usize,
    to_offset: usize,
    size: usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::sized("clEnqueueCopyBuffer", size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?;
        let ends = (End::buffer(from, from_offset)?, End::buffer(to, to_offset)?);
        enqueue(call, submission, CL_COMMAND_COPY_BUFFER, ends, line(size))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueReadBufferRect(
    queue: Handle,
    buffer: Handle,
    blocking: cl_bool,
    buffer_origin: &Extent,
    host_origin: &Extent,
    extent: &Extent,
    buffer_row: usize,
    buffer_slice: usize,
    host_row: usize,
    host_slice: usize,
    host: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::sized("clEnqueueReadBufferRect", extent.iter().product()).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let from = End::buffer(buffer, 0)?.rect(buffer_origin, [buffer_row, buffer_slice], extent)?;
        let to = End::host(host)?.rect(host_origin, [host_row, host_slice], extent)?;
        enqueue(call, submission, CL_COMMAND_READ_BUFFER_RECT, (from, to), *extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWriteBufferRect(
    queue: Handle,
    buffer: Handle,
    blocking: cl_bool,
    buffer_origin: &Extent,
    host_origin: &Extent,
    extent: &Extent,
    buffer_row: usize,
    buffer_slice: usize,
    host_row: usize,
    host_slice: usize,
    host: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::sized("clEnqueueWriteBufferRect", extent.iter().product()).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let from = End::host(host)?.rect(host_origin, [host_row, host_slice], extent)?;
        let to = End::buffer(buffer, 0)?.rect(buffer_origin, [buffer_row, buffer_slice], extent)?;
        enqueue(call, submission, CL_COMMAND_WRITE_BUFFER_RECT, (from, to), *extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyBufferRect(
    queue: Handle,
    from: Handle,
    to: Handle,
    from_origin: &Extent,
    to_origin: &Extent,
    extent: &Extent,
    from_row: usize,
    from_slice: usize,
    to_row: usize,
    to_slice: usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::sized("clEnqueueCopyBufferRect", extent.iter().product()).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?;
        let from = End::buffer(from, 0)?.rect(from_origin, [from_row, from_slice], extent)?;
        let to = End::buffer(to, 0)?.rect(to_origin, [to_row, to_slice], extent)?;
        enqueue(call, submission, CL_COMMAND_COPY_BUFFER_RECT, (from, to), *extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueFillBuffer(
    queue: Handle,
    buffer: Handle,
    pattern: *const u8,
    pattern_size: usize,
    offset: usize,
    size: usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::sized("clEnqueueFillBuffer", size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?;
        let pattern = list(pattern, pattern_size);
        require(pattern.len().is_power_of_two() && pattern.len() <= 128, CL_INVALID_VALUE)?;
        require((offset | size).is_multiple_of(pattern_size), CL_INVALID_VALUE)?;
        // Each repeat is a row, and every row of the source is the one pattern.
        let extent = [pattern_size, size / pattern_size, 1];
        let place = Place::allocate(pattern_size)?;
        place.pointer::<u8>().copy_from(pattern.as_ptr(), pattern_size);
        let from = End { memory: None, place };
        let to = End::buffer(buffer, offset)?.rect(&[0; 3], [0, 0], &extent)?;
        enqueue(call, submission, CL_COMMAND_FILL_BUFFER, (from, to), extent)
    })
}
