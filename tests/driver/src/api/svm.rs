//! Shared virtual memory. An allocation is a buffer whose maps appear at the SVM pointer.

use std::collections::BTreeMap;
use std::sync::Mutex;

use opencl_sys::*;

use crate::bytes::{Place, line};
use crate::call::{Call, Outcome, require};
use crate::identity;
use crate::memory::{Form, Memory, map_names};
use crate::objects::{Handle, Object, Shared, get};
use crate::rules::{Effect, separate_memory};
use crate::schedule::Submission;

static ALLOCATIONS: Mutex<BTreeMap<usize, Shared<Memory>>> = Mutex::new(BTreeMap::new());

/// The allocation that a pointer lies in, and its offset there.
pub fn find(pointer: Handle) -> Outcome<(Shared<Memory>, usize)> {
    let (allocations, address) = (ALLOCATIONS.lock().unwrap(), pointer as usize);
    let (start, memory) = allocations.range(..=address).next_back().ok_or(CL_INVALID_VALUE)?;
    require(address - start < memory.size(), CL_INVALID_VALUE)?;
    Ok((memory.clone(), address - start))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clSVMAlloc(
    context: Handle,
    flags: cl_svm_mem_flags,
    size: usize,
    _alignment: cl_uint,
) -> Handle {
    Call::sized("clSVMAlloc", size).create(None, |call| {
        let fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0;
        let abilities = identity::current().svm.filter(|&svm| svm != 0).ok_or(CL_INVALID_OPERATION)?;
        require(!fine || abilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0, CL_INVALID_VALUE)?;
        require(size > 0, CL_INVALID_VALUE)?;
        let host = Place::allocate(size)?;
        let apart = if fine { call.has(Effect::Lose) } else { separate_memory() };
        let device = if apart { Place::allocate(size)? } else { host.clone() };
        let (address, places) = (host.address, (device, Some(host)));
        let memory = Memory::new(get(context)?, flags, line(size), places, Form::Svm)?;
        ALLOCATIONS.lock().unwrap().insert(address, Object::new(memory));
        Ok(address as Handle)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clSVMFree(_context: Handle, pointer: Handle) {
    Call::to("clSVMFree").status(|_| {
        ALLOCATIONS.lock().unwrap().remove(&(pointer as usize));
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMMap(
    queue: Handle,
    blocking: cl_bool,
    flags: cl_map_flags,
    pointer: Handle,
    size: usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    Call::detailed("clEnqueueSVMMap", &[map_names(flags).0], size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let (memory, offset) = find(pointer)?;
        let region = ([offset, 0, 0], line(size));
        memory.map(call, submission, CL_COMMAND_SVM_MAP, flags, region).map(drop)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMUnmap(
    queue: Handle,
    pointer: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    let (found, address) = (find(pointer), pointer as usize);
    let (access, size) = found.as_ref().map_or(("", 0), |(memory, _)| memory.describe_unmap(address));
    Call::detailed("clEnqueueSVMUnmap", &[access], size).status(|call| {
        let submission = Submission::new(call, queue, count, events, event)?;
        found?.0.unmap(call.damage(), submission, CL_COMMAND_SVM_UNMAP, address)
    })
}
