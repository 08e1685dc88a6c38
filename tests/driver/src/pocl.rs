//! PoCL, reached through its dispatch table, so that the process's ICD settings do not matter.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::call::{Outcome, require};
use crate::objects::Handle;

/// Calls one of PoCL's functions.
macro_rules! pocl {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::pocl::POCL.table.$function.expect("PoCL has it")($($argument),*)
    };
}
pub(crate) use pocl;

/// Every kernel runs on one queue of PoCL's first device.
pub struct Pocl {
    pub table: &'static cl_icd_dispatch,
    pub device_count: usize,
    pub device: Handle,
    pub context: Handle,
    pub queue: Handle,
}

// SAFETY: OpenCL objects may be used from any thread.
unsafe impl Send for Pocl {}
// SAFETY: as above.
unsafe impl Sync for Pocl {}

pub static POCL: LazyLock<Pocl> = LazyLock::new(|| {
    // SAFETY: the calls follow cl_khr_icd, and the library is never unloaded.
    unsafe { load() }.expect("test driver: PoCL must be installed")
});

unsafe fn load() -> Option<Pocl> {
    type Lookup = unsafe extern "C" fn(*const c_char) -> Option<Platforms>;
    type Platforms = unsafe extern "C" fn(cl_uint, *mut Handle, *mut cl_uint) -> cl_int;

    let name = std::fs::read_to_string("/etc/OpenCL/vendors/pocl.icd").ok()?;
    let library = Box::leak(Box::new(libloading::Library::new(name.trim()).ok()?));
    let lookup = library.get::<Lookup>("clGetExtensionFunctionAddress").ok()?;
    let (mut platform, mut device, mut count) = (null_mut(), null_mut(), 0);
    lookup(c"clIcdGetPlatformIDsKHR".as_ptr())?(1, &mut platform, null_mut());
    let table = *platform.cast::<&cl_icd_dispatch>().as_ref()?;
    table.clGetDeviceIDs?(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, &mut count);
    let context = table.clCreateContext?(null(), 1, &device, None, null_mut(), null_mut());
    let queue = table.clCreateCommandQueue?(context, device, 0, null_mut());
    (!queue.is_null()).then_some(Pocl { table, device_count: count as usize, device, context, queue })
}

pub fn check(status: cl_int) -> Outcome {
    require(status == CL_SUCCESS, status)
}

/// The object that a call creates, or the status that it leaves.
pub fn created(call: impl FnOnce(&mut cl_int) -> Handle) -> Outcome<Handle> {
    let mut status = CL_SUCCESS;
    let handle = call(&mut status);
    check(status).map(|()| handle)
}

/// The whole answer of a `clGet*Info` call.
pub fn ask(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Outcome<Vec<u8>> {
    let mut size = 0;
    check(query(0, null_mut(), &mut size))?;
    let mut answer = vec![0; size];
    check(query(size, answer.as_mut_ptr().cast(), null_mut()))?;
    Ok(answer)
}
