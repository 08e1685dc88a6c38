//! `clImportMemoryARM`, which both import methods call. Only kernels may use what it returns.

use std::{ffi::c_void, mem::transmute};

use cl3::ext::{CL_MEM_READ_WRITE, cl_context, cl_int, cl_mem, cl_mem_flags};
use opencl3::device::Device;

use super::route::*;
use crate::worker::{
    cl::{Call, Mem, checked, library},
    kernels::Place,
};

const CL_IMPORT_TYPE_ARM: isize = 0x40b2;

#[derive(Clone, Copy)]
pub enum Kind {
    Host = 0x40b3,
    DmaBuf = 0x40b4,
}

type ImportMemory =
    unsafe extern "C" fn(cl_context, cl_mem_flags, *const isize, *mut c_void, usize, *mut cl_int) -> cl_mem;

pub struct Imported {
    mem: Mem,
    size: usize,
}

impl Imported {
    /// # Safety
    /// `memory` must be `length` bytes, or point to the descriptor of a dma-buf of that many, which outlive the result.
    pub unsafe fn new(bench: &Bench, kind: Kind, memory: *mut c_void, length: usize) -> Reply<Self> {
        let context = &bench.station.context;
        let platform = Device::new(context.default_device()).platform().called("clGetDeviceInfo")?;
        // A loader does not export extensions, so the platform is asked.
        let address = library()?.clGetExtensionFunctionAddressForPlatform(platform, c"clImportMemoryARM".as_ptr());
        let result = address.filter(|address| !address.is_null()).map(|address| {
            let (properties, mut code) = ([CL_IMPORT_TYPE_ARM, kind as isize, 0], 0);
            // SAFETY: this is the signature in Arm's specification, and the caller vouches for `memory`.
            let handle = unsafe {
                transmute::<*mut c_void, ImportMemory>(address)(
                    context.get(),
                    CL_MEM_READ_WRITE,
                    properties.as_ptr(),
                    memory,
                    length,
                    &mut code,
                )
            };
            (handle, code)
        });
        let handle = checked("clImportMemoryARM", result)?;
        // SAFETY: the call gave us the one reference.
        Ok(Self { mem: unsafe { Mem::adopt(handle) }, size: bench.size })
    }
}

impl Holder for Imported {
    fn held(&self) -> Data {
        Data { place: Place::Buffer(self.mem.get()), size: self.size }
    }
}
