//! Memory objects.

use std::{ffi::c_void, mem, ptr};

use cl3::ext::{
    CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT8, cl_context, cl_image_desc, cl_image_format, cl_mem, cl_mem_flags,
};
use opencl3::context::Context;

use super::{call, create};
use crate::protocol::Reply;

/// A buffer or an image, released on drop.
pub struct Mem(cl_mem);

// SAFETY: since OpenCL 1.1 every call but `clSetKernelArg` may be made from any thread.
unsafe impl Sync for Mem {}

impl Mem {
    /// # Safety
    /// `host` must be what `flags` ask for: null, or `size` bytes that last as long as the driver may use them.
    pub unsafe fn buffer(context: &Context, flags: cl_mem_flags, size: usize, host: *mut c_void) -> Reply<Self> {
        create!(clCreateBuffer(context.get(), flags, size, host)).map(Self)
    }

    /// A 2D image with four bytes to a pixel.
    pub fn image(context: cl_context, flags: cl_mem_flags, width: usize, height: usize) -> Reply<Self> {
        let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };
        // SAFETY: the struct holds only integers and a pointer, and zero is what OpenCL wants in the unused ones.
        let unused = unsafe { mem::zeroed() };
        let shape =
            cl_image_desc { image_type: CL_MEM_OBJECT_IMAGE2D, image_width: width, image_height: height, ..unused };
        create!(clCreateImage(context, flags, &format, &shape, ptr::null_mut())).map(Self)
    }

    /// # Safety
    /// The caller must own a reference to `handle`, and gives it up.
    pub unsafe fn adopt(handle: cl_mem) -> Self {
        Self(handle)
    }

    /// Drops `owned` once the driver has deleted this object, which may be well after its release.
    pub fn keep_alive<T: Send + 'static>(&self, owned: T) -> Reply<()> {
        extern "C" fn let_go<T>(_: cl_mem, owned: *mut c_void) {
            // SAFETY: it is the box from below, and the driver calls this once.
            drop(unsafe { Box::from_raw(owned.cast::<T>()) });
        }
        call!(clSetMemObjectDestructorCallback(self.0, Some(let_go::<T>), Box::into_raw(Box::new(owned)).cast()))
    }

    pub fn get(&self) -> cl_mem {
        self.0
    }
}

impl Drop for Mem {
    fn drop(&mut self) {
        // SAFETY: this is our one reference. Nothing can be done about a failure.
        let _ = unsafe { cl3::memory::release_mem_object(self.0) };
    }
}
