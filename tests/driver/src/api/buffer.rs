//! Creating, describing and mapping buffers.

use std::ptr::null_mut;

use opencl_sys::*;

use super::transfer::blocking_name;
use crate::bytes::{Place, line};
use crate::call::{Call, value};
use crate::memory::{Destructor, Form, Memory, flag_name, map_names};
use crate::objects::{Handle, Object, get};
use crate::schedule::Submission;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateBuffer(
    context: Handle,
    flags: cl_mem_flags,
    size: usize,
    host: Handle,
    status: Option<&mut cl_int>,
) -> Handle {
    let detail = match flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) {
        CL_MEM_COPY_HOST_PTR => "CL_MEM_COPY_HOST_PTR",
        CL_MEM_USE_HOST_PTR => "CL_MEM_USE_HOST_PTR",
        _ => "",
    };
    Call::detailed("clCreateBuffer", &[detail], size).create(status, |call| {
        let host = Place::host(host);
        let buffer = Memory::create(call, get(context)?, flags, line(size), host, Form::Buffer)?;
        Ok(Object::new(buffer).publish())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetMemObjectDestructorCallback(
    memory: Handle,
    destructor: Option<Destructor>,
    argument: Handle,
) -> cl_int {
    Call::to("clSetMemObjectDestructorCallback").status(|_| {
        get::<Memory>(memory)?
            .destructors
            .lock()
            .unwrap()
            .push((destructor.ok_or(CL_INVALID_VALUE)?, argument as usize));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetMemObjectInfo(
    memory: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetMemObjectInfo", parameter).answer((room, answer, size), |call| {
        let memory = get::<Memory>(memory)?;
        Ok(match parameter {
            CL_MEM_TYPE if matches!(memory.form, Form::Image { .. }) => value(CL_MEM_OBJECT_IMAGE2D),
            CL_MEM_TYPE => value(CL_MEM_OBJECT_BUFFER),
            CL_MEM_FLAGS => value(memory.flags),
            CL_MEM_SIZE => value(memory.size()),
            CL_MEM_HOST_PTR => value::<Handle>(memory.host.as_ref().map_or(null_mut(), Place::pointer)),
            CL_MEM_MAP_COUNT => value(memory.map_count() as cl_uint),
            CL_MEM_REFERENCE_COUNT => memory.reference_count(call),
            CL_MEM_CONTEXT => value(memory.context.handle()),
            _ => return Err(CL_INVALID_VALUE),
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
    status: Option<&mut cl_int>,
) -> Handle {
    let details = [map_names(flags).0, flag_name(buffer), blocking_name(blocking)];
    Call::detailed("clEnqueueMapBuffer", &details, size).create(status, |call| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let region = ([offset, 0, 0], line(size));
        let place = get::<Memory>(buffer)?.map(call, submission, CL_COMMAND_MAP_BUFFER, flags, region)?;
        Ok(place.pointer())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueUnmapMemObject(
    queue: Handle,
    memory: Handle,
    pointer: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    let flag = flag_name(memory);
    let (memory, address) = (get::<Memory>(memory), pointer as usize);
    let (access, size) = memory.as_ref().map_or(("", 0), |memory| memory.describe_unmap(address));
    let form = match memory.as_ref().map(|memory| &memory.form) {
        Ok(Form::Image { .. }) => "unmap-image",
        _ => "unmap-buffer",
    };
    Call::detailed("clEnqueueUnmapMemObject", &[form, access, flag], size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?;
        memory?.unmap(call.damage(), submission, CL_COMMAND_UNMAP_MEM_OBJECT, address)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMigrateMemObjects(
    queue: Handle,
    _memory_count: cl_uint,
    _memories: *const Handle,
    _flags: cl_mem_migration_flags,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    // All devices share one memory, so there is nothing to move.
    Call::to("clEnqueueMigrateMemObjects").status(|call| {
        Submission::new(call, queue, count, events, event)?.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, || Ok(()))
    })
}
