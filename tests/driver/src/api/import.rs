//! `cl_arm_import_memory`, revision 12, for host memory, dma-bufs and Android's hardware buffers.

use opencl_sys::*;

use crate::bytes::{CACHE_LINE, Place, line};
use crate::call::{Call, Outcome, forbid, properties, require};
use crate::dma_heap::DmaBuf;
use crate::memory::{Form, Memory};
use crate::objects::{Handle, Object, get};
use crate::rules::{Effect, Feature, lacks, setting};
use crate::{android, identity};

const FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR | HOST_HINTS;
const HOST_HINTS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

/// Not exported: like any extension function, it is looked up through the platform.
pub unsafe extern "C" fn import_memory(
    context: Handle,
    flags: cl_mem_flags,
    pairs: *const isize,
    memory: Handle,
    mut size: usize,
    status: Option<&mut cl_int>,
) -> Handle {
    let is_whole = size == usize::MAX;
    Call::sized("clImportMemoryARM", if is_whole { android::size_of(memory) } else { size }).create(status, |call| {
        let context = get(context)?;
        require(flags & !FLAGS == 0 && !memory.is_null(), CL_INVALID_VALUE)?;
        require(size > 0, CL_INVALID_BUFFER_SIZE)?;
        // Drivers from before the consistency property refuse it, and always keep consistency.
        let recent = identity::current().is_opencl_2();
        let (mut source, mut consistent) = (CL_IMPORT_TYPE_HOST_ARM, None);
        for pair in properties(pairs) {
            match pair {
                (CL_IMPORT_TYPE_ARM, value) => source = value,
                (CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM, value @ (0 | 1)) if recent => {
                    consistent = Some(value == 1)
                }
                _ => return Err(CL_INVALID_PROPERTY),
            }
        }
        let (mut device, host, form) = match source {
            CL_IMPORT_TYPE_HOST_ARM if consistent.is_none() && !lacks(Feature::ImportHost) => {
                check_host(memory as usize, size)?;
                (Place::host(memory), Some(Place::host(memory)), Form::ImportedHost)
            }
            CL_IMPORT_TYPE_DMA_BUF_ARM if !lacks(Feature::ImportDmaBuf) => {
                let buffer = DmaBuf::open(*memory.cast()).ok_or(CL_INVALID_VALUE)?;
                require(size <= buffer.size, CL_INVALID_BUFFER_SIZE)?;
                let consistent = consistent.unwrap_or(!recent);
                (buffer.device.clone(), None, Form::ImportedDmaBuf { buffer, consistent })
            }
            CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM
                if consistent.is_none() && setting(Effect::Android).is_some() =>
            {
                let (buffer, whole) = android::import(memory)?;
                size = if is_whole { whole } else { size };
                require(size <= whole, CL_INVALID_BUFFER_SIZE)?;
                (buffer.device.clone(), None, Form::ImportedDmaBuf { buffer, consistent: false })
            }
            _ => return Err(CL_INVALID_PROPERTY),
        };
        if call.has(Effect::Lose) {
            device = Place::allocate(size)?;
        }
        let memory = Memory::new(context, flags & !HOST_HINTS, line(size), (device, host), form)?;
        Ok(Object::new(memory).publish())
    })
}

unsafe fn check_host(address: usize, size: usize) -> Outcome {
    // The device plays one without coherent caches.
    forbid(!address.is_multiple_of(CACHE_LINE), "an import that is not aligned to a cache line")?;
    // Not in the specification, but Arm's kernel driver demands it.
    forbid(!size.is_multiple_of(CACHE_LINE), "an import whose size is no multiple of a cache line")?;
    let slack = address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
    let mapped = libc::msync((address - slack) as Handle, size + slack, libc::MS_ASYNC) == 0;
    forbid(!mapped, "an import of pages that are not mapped")
}
