//! `clImportMemoryARM`. Only kernels may use what it returns.

use std::{
    ffi::c_void,
    mem::transmute,
    os::fd::{AsRawFd, BorrowedFd},
    ptr::NonNull,
};

use cl3::ext::{CL_MEM_READ_WRITE, cl_context, cl_int, cl_mem, cl_mem_flags};
use opencl3::{context::Context, device::Device};

use super::{Call, Mem, checked, error::allocation, library};
use crate::worker::error::Result;

// From Khronos's CL/cl_ext.h.
const CL_IMPORT_TYPE_ARM: isize = 0x40b2;
const CL_IMPORT_TYPE_HOST_ARM: isize = 0x40b3;
const CL_IMPORT_TYPE_DMA_BUF_ARM: isize = 0x40b4;
const CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM: isize = 0x41e2;
const CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM: usize = usize::MAX;

/// Without coherent caches, Arm's kernel driver refuses host memory whose start or size is no multiple of this.
const CACHE_LINE: usize = 64;

type ImportMemory =
    unsafe extern "C" fn(cl_context, cl_mem_flags, *const isize, *mut c_void, usize, *mut cl_int) -> cl_mem;

pub enum Importable<'a> {
    /// It starts on a cache line, and the rest of its last line is imported too.
    Host(&'a mut [u8]),
    /// With its length.
    DmaBuf(BorrowedFd<'a>, usize),
    /// An `AHardwareBuffer`.
    HardwareBuffer(NonNull<c_void>),
}

impl Mem {
    /// # Safety
    /// `memory` must outlive the result, and the commands that use it.
    pub unsafe fn import(context: &Context, memory: Importable) -> Result<Self> {
        let mut descriptor;
        let (kind, memory, size) = match memory {
            Importable::Host(bytes) => {
                (CL_IMPORT_TYPE_HOST_ARM, bytes.as_mut_ptr().cast(), bytes.len().next_multiple_of(CACHE_LINE))
            }
            Importable::DmaBuf(file, size) => {
                descriptor = file.as_raw_fd();
                (CL_IMPORT_TYPE_DMA_BUF_ARM, (&raw mut descriptor).cast(), size)
            }
            Importable::HardwareBuffer(buffer) => {
                (CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM, buffer.as_ptr(), CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM)
            }
        };
        let result = import_function(context)?.map(|import| {
            let (properties, mut code) = ([CL_IMPORT_TYPE_ARM, kind, 0], 0);
            // SAFETY: `memory` is what its kind asks for, and the caller vouches for its life.
            let handle =
                unsafe { import(context.get(), CL_MEM_READ_WRITE, properties.as_ptr(), memory, size, &mut code) };
            (handle, code)
        });
        allocation(checked("clImportMemoryARM", result)).map(Self)
    }
}

/// A loader does not export extensions, so the platform is asked.
fn import_function(context: &Context) -> Result<Option<ImportMemory>> {
    let platform = Device::new(context.default_device()).platform().called("clGetDeviceInfo")?;
    // SAFETY: the name ends with zero.
    let address =
        unsafe { library() }?.clGetExtensionFunctionAddressForPlatform(platform, c"clImportMemoryARM".as_ptr());
    // SAFETY: this is the signature in Arm's specification, and null is `None`.
    Ok(address.and_then(|address| unsafe { transmute::<*mut c_void, Option<ImportMemory>>(address) }))
}
