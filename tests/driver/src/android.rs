//! A stand-in for the hardware buffers of Android's `libandroid.so`, in the format `BLOB`.
//!
//! Each is a buffer of the stand-in DMA heap, so only a lock and an unlock carry data between the CPU and the device.
//! What `android/hardware_buffer.h` leaves undefined is refused. So is a second lock, which it allows for a `BLOB`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use libc::c_int;

use crate::call::{Call, Outcome, forbid, put};
use crate::dma_heap::{DmaBuf, SYNC_END, SYNC_READ, SYNC_WRITE};
use crate::objects::Handle;

const FORMAT_BLOB: u32 = 0x21;
const CPU_READ: u64 = 0xF;
const CPU_WRITE: u64 = 0xF0;
const GPU_DATA_BUFFER: u64 = 1 << 24;

/// `AHardwareBuffer_Desc`
#[derive(Clone, Copy)]
#[repr(C)]
struct Description {
    width: u32,
    height: u32,
    layers: u32,
    format: u32,
    usage: u64,
    stride: u32,
    reserved_0: u32,
    reserved_1: u64,
}

struct HardwareBuffer {
    description: Description,
    memory: DmaBuf,
}

static LIVE: Mutex<BTreeMap<usize, Arc<HardwareBuffer>>> = Mutex::new(BTreeMap::new());

fn find(handle: Handle) -> Option<Arc<HardwareBuffer>> {
    LIVE.lock().unwrap().get(&(handle as usize)).cloned()
}

fn refuse_unless(allowed: bool, what: &str) -> Outcome {
    forbid(!allowed, what).or(Err(-libc::EINVAL))
}

/// The memory of a buffer that the GPU may use, and its size. The memory outlasts the buffer's release.
pub fn import(handle: Handle) -> Outcome<(DmaBuf, usize)> {
    let buffer = find(handle).ok_or(opencl_sys::CL_INVALID_VALUE)?;
    forbid(buffer.description.usage & GPU_DATA_BUFFER == 0, "an import of a hardware buffer that is not for the GPU")?;
    Ok((buffer.memory.clone(), buffer.description.width as usize))
}

/// For rules that are limited by size.
pub fn size_of(handle: Handle) -> usize {
    find(handle).map_or(0, |buffer| buffer.description.width as usize)
}

fn call_on(name: &'static str, handle: Handle, body: impl FnOnce(&Call, &HardwareBuffer) -> Outcome) -> c_int {
    Call::sized(name, size_of(handle)).status(|call| body(call, find(handle).as_deref().ok_or(-libc::EINVAL)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn AHardwareBuffer_allocate(wanted: &Description, handle: &mut Handle) -> c_int {
    Call::sized("AHardwareBuffer_allocate", wanted.width as usize).status(|_| {
        let is_blob = (wanted.format, wanted.height, wanted.layers) == (FORMAT_BLOB, 1, 1) && wanted.width > 0;
        refuse_unless(is_blob, "a hardware buffer that is not a BLOB of one row and one layer")?;
        refuse_unless((wanted.reserved_0, wanted.reserved_1) == (0, 0), "reserved fields that are not zero")?;
        let (memory, _) = DmaBuf::allocate(wanted.width.into()).ok_or(-libc::ENOMEM)?;
        let buffer = Arc::new(HardwareBuffer { description: Description { stride: wanted.width, ..*wanted }, memory });
        *handle = Arc::as_ptr(&buffer) as Handle;
        LIVE.lock().unwrap().insert(*handle as usize, buffer);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn AHardwareBuffer_release(handle: Handle) {
    LIVE.lock().unwrap().remove(&(handle as usize)).expect("test driver: release of an unknown hardware buffer");
}

#[unsafe(no_mangle)]
unsafe extern "C" fn AHardwareBuffer_describe(handle: Handle, description: *mut Description) {
    description.write(find(handle).expect("test driver: unknown hardware buffer").description);
}

#[unsafe(no_mangle)]
extern "C" fn AHardwareBuffer_lock(
    handle: Handle,
    usage: u64,
    fence: i32,
    _rectangle: Handle,
    address: &mut Handle,
) -> c_int {
    call_on("AHardwareBuffer_lock", handle, |call, buffer| {
        refuse_unless(usage != 0 && usage & !(CPU_READ | CPU_WRITE) == 0, "a lock that is not for the CPU")?;
        refuse_unless(fence < 0, "a fence, since this library makes none")?;
        let mut direction = 0;
        for (mask, sync) in [(CPU_READ, SYNC_READ), (CPU_WRITE, SYNC_WRITE)] {
            if usage & mask != 0 {
                refuse_unless(buffer.description.usage & mask != 0, "a lock against the hardware buffer's usage")?;
                direction |= sync;
            }
        }
        refuse_unless(buffer.memory.sync(direction, call.damage()).is_some(), "a second lock")?;
        *address = buffer.memory.cache.pointer();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn AHardwareBuffer_unlock(handle: Handle, fence: Option<&mut i32>) -> c_int {
    call_on("AHardwareBuffer_unlock", handle, |call, buffer| {
        put(fence, -1);
        let ended = buffer.memory.sync(buffer.memory.cpu_access() | SYNC_END, call.damage());
        refuse_unless(ended.is_some(), "an unlock without a lock")
    })
}
