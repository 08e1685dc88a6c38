//! Memory objects.

use std::{ffi::c_void, ptr::null_mut};

use cl3::ext::{cl_mem, cl_mem_flags};
use opencl3::context::Context;

use super::{call, create, error::allocation};
use crate::worker::error::Result;

/// A buffer or an image, released on drop.
pub struct Mem(pub(super) cl_mem);

impl Mem {
    /// The driver refuses flags that take a host pointer.
    pub fn buffer(context: &Context, flags: cl_mem_flags, size: usize) -> Result<Self> {
        // SAFETY: there is no host pointer.
        unsafe { Self::buffer_over(context, flags, size, null_mut()) }
    }

    /// # Safety
    /// `host` must be what `flags` ask for: null, or `size` bytes that last as long as the driver may use them.
    pub unsafe fn buffer_over(context: &Context, flags: cl_mem_flags, size: usize, host: *mut u8) -> Result<Self> {
        // SAFETY: the caller vouches for `host`.
        allocation(unsafe { create!(clCreateBuffer(context.get(), flags, size, host.cast())) }).map(Self)
    }

    /// Drops `owned` once the driver has deleted this object, which may be well after its release.
    pub fn keep_alive<T: Send + 'static>(&self, owned: T) -> Result<()> {
        extern "C" fn release<T>(_: cl_mem, owned: *mut c_void) {
            // SAFETY: it is the box from below, and the driver calls this once.
            drop(unsafe { Box::from_raw(owned.cast::<T>()) });
        }
        // SAFETY: the callback takes a box of this type.
        unsafe {
            call!(clSetMemObjectDestructorCallback(self.0, Some(release::<T>), Box::into_raw(Box::new(owned)).cast()))
        }
    }
}

impl Drop for Mem {
    fn drop(&mut self) {
        // SAFETY: this is our one reference. Nothing can be done about a failure.
        let _ = unsafe { cl3::memory::release_mem_object(self.0) };
    }
}
