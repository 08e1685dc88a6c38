//! Android's `AHardwareBuffer`. Its library is loaded at run time, so building needs no NDK.

use std::{
    env,
    ffi::{c_int, c_void},
    io,
    ptr::{NonNull, null, null_mut},
    slice,
    sync::LazyLock,
};

use libloading::Library;

use super::{Access, Resources, SharedMemory};
use crate::{
    case::ProblemKind,
    worker::{
        cl::Importable,
        error::{Error, Result},
        memory::Claim,
    },
};

// From the NDK's android/hardware_buffer.h.
const FORMAT_BLOB: u32 = 0x21;
const USAGE_CPU_READ_OFTEN: u64 = 3;
const USAGE_CPU_WRITE_OFTEN: u64 = 3 << 4;
const USAGE_GPU_DATA_BUFFER: u64 = 1 << 24;
const NO_FENCE: i32 = -1;

#[repr(C)]
#[derive(Default)]
struct Description {
    width: u32,
    height: u32,
    layers: u32,
    format: u32,
    usage: u64,
    stride: u32,
    reserved: u32,
    reserved_too: u64,
}

struct Android {
    allocate: unsafe extern "C" fn(*const Description, *mut *mut c_void) -> c_int,
    release: unsafe extern "C" fn(*mut c_void),
    lock: unsafe extern "C" fn(*mut c_void, u64, i32, *const c_void, *mut *mut c_void) -> c_int,
    unlock: unsafe extern "C" fn(*mut c_void, *mut i32) -> c_int,
    _library: Library,
}

static ANDROID: LazyLock<std::result::Result<Android, libloading::Error>> = LazyLock::new(|| {
    let name = env::var_os("CLBANDWIDTH_ANDROID_LIBRARY").unwrap_or_else(|| "libandroid.so".into());
    // SAFETY: it is the system's library, and these are the signatures in its header.
    unsafe {
        let library = Library::new(&name)?;
        Ok(Android {
            allocate: *library.get("AHardwareBuffer_allocate")?,
            release: *library.get("AHardwareBuffer_release")?,
            lock: *library.get("AHardwareBuffer_lock")?,
            unlock: *library.get("AHardwareBuffer_unlock")?,
            _library: library,
        })
    }
});

pub struct HardwareBuffer {
    handle: NonNull<c_void>,
    size: usize,
    android: &'static Android,
    _claim: Claim,
}

impl HardwareBuffer {
    pub fn new(resources: &Resources, size: usize) -> Result<Self> {
        let android = ANDROID.as_ref().map_err(|error| {
            Error::new(ProblemKind::Unsupported, format!("cannot load AHardwareBuffer from libandroid.so: {error}"))
        })?;
        // A blob's width is its size.
        let width = size.try_into().map_err(|_| ProblemKind::NoMemory.because("too large for an AHardwareBuffer"))?;
        let usage = USAGE_CPU_READ_OFTEN | USAGE_CPU_WRITE_OFTEN | USAGE_GPU_DATA_BUFFER;
        let description = Description { width, height: 1, layers: 1, format: FORMAT_BLOB, usage, ..Default::default() };
        let (_claim, mut handle) = (resources.claim_host(size)?, null_mut());
        // SAFETY: both pointers are valid.
        checked("AHardwareBuffer_allocate", unsafe { (android.allocate)(&description, &mut handle) })?;
        let handle = NonNull::new(handle).ok_or_else(|| ProblemKind::Failed.because("Android gave no buffer"))?;
        Ok(Self { handle, size, android, _claim })
    }
}

impl SharedMemory for HardwareBuffer {
    fn importable(&mut self) -> Importable<'_> {
        Importable::HardwareBuffer(self.handle)
    }

    fn visit(&mut self, access: Access, visit: impl FnOnce(&mut [u8])) -> Result<()> {
        let usage = access.bits(USAGE_CPU_READ_OFTEN, USAGE_CPU_WRITE_OFTEN);
        let (handle, mut start) = (self.handle.as_ptr(), null_mut());
        // SAFETY: without a rectangle the whole buffer is locked, and without a fence the unlock waits until it is done.
        unsafe {
            checked("AHardwareBuffer_lock", (self.android.lock)(handle, usage, NO_FENCE, null(), &mut start))?;
            visit(slice::from_raw_parts_mut(start.cast(), self.size));
            checked("AHardwareBuffer_unlock", (self.android.unlock)(handle, null_mut()))
        }
    }
}

impl Drop for HardwareBuffer {
    fn drop(&mut self) {
        // SAFETY: this is our one reference.
        unsafe { (self.android.release)(self.handle.as_ptr()) }
    }
}

/// Android's functions return 0, or an error number negated.
fn checked(call: &str, status: c_int) -> Result<()> {
    let kind = if status == -libc::ENOMEM { ProblemKind::NoMemory } else { ProblemKind::Failed };
    let cause = || io::Error::from_raw_os_error(status.saturating_neg());
    (status == 0).ok_or_else(|| Error::new(kind, format!("{call} failed: {}", cause())))
}
