//! Shared virtual memory.

use std::{
    ptr::{self, null},
    rc::Rc,
};

use cl3::ext::{cl_map_flags, cl_mem_flags};
use opencl3::{context::Context, error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE};

use super::{Queue, Wait, call};
use crate::worker::error::{DriverError, Result};

/// Freed on drop, when no command may use it any more.
pub struct Svm {
    memory: *mut [u8],
    context: Rc<Context>,
}

impl Svm {
    pub fn new(context: Rc<Context>, flags: cl_mem_flags, size: usize) -> Result<Self> {
        // SAFETY: the driver checks the flags, and an alignment of 0 asks for that of the largest type.
        let start = unsafe { cl3::memory::svm_alloc(context.get(), flags, size, 0) };
        // The call has no error code of its own: it returns NULL.
        let start = start.map_err(|_| DriverError {
            call: "clSVMAlloc",
            code: CL_MEM_OBJECT_ALLOCATION_FAILURE,
            allocates: true,
        })?;
        Ok(Self { memory: ptr::slice_from_raw_parts_mut(start.cast(), size), context })
    }

    pub fn as_ptr(&self) -> *mut [u8] {
        self.memory
    }
}

impl Drop for Svm {
    fn drop(&mut self) {
        // SAFETY: the pointer is this context's, and no command uses it any more.
        let _ = unsafe { cl3::memory::svm_free(self.context.get(), self.memory.cast()) };
    }
}

impl Queue {
    pub fn map_svm(&self, svm: &Svm, access: cl_map_flags, wait: Wait) -> Result<()> {
        self.transfer(wait, |blocks, event| {
            // SAFETY: the memory is alive, and this is its size.
            unsafe {
                call!(clEnqueueSVMMap(
                    self.handle,
                    blocks,
                    access,
                    svm.memory.cast(),
                    svm.memory.len(),
                    0,
                    null(),
                    event
                ))
            }
        })
    }

    /// Does not wait.
    pub fn unmap_svm(&self, svm: &Svm) -> Result<()> {
        self.transfer(Wait::Later, |_, event| {
            // SAFETY: the memory is alive.
            unsafe { call!(clEnqueueSVMUnmap(self.handle, svm.memory.cast(), 0, null(), event)) }
        })
    }
}
