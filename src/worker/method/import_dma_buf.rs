//! `cl_arm_import_memory` on a dma-buf from a DMA heap. The host must bracket its accesses with cache syncs.

use std::{
    fs::File,
    io,
    os::fd::{AsRawFd, FromRawFd},
};

use memmap2::{MmapMut, MmapOptions};

use super::{
    import::{Imported, Kind},
    route::*,
};
use crate::worker::{
    memory::{Claim, page_size},
    require_support,
};

// From Linux's include/uapi/linux/dma-heap.h and dma-buf.h.
const DMA_HEAP_IOCTL_ALLOC: u32 = 0xc018_4800;
const DMA_BUF_IOCTL_SYNC: u32 = 0x4008_6200;
const SYNC_READ: u64 = 1;
const SYNC_WRITE: u64 = 2;
const SYNC_END: u64 = 4;

#[repr(C)]
struct HeapAllocation {
    len: u64,
    fd: u32,
    fd_flags: u32,
    heap_flags: u64,
}

struct DmaBuf {
    file: File,
    memory: MmapMut,
    _claim: Claim,
}

impl DmaBuf {
    fn new(bench: &Bench) -> Reply<Self> {
        let path = crate::worker::machine::dma_heap_path();
        let heap = File::open(&path).map_err(|error| {
            let remedy = "get access to it, or name another heap in CLBANDWIDTH_DMA_HEAP";
            ProblemKind::Unsupported.because(format!("cannot open the DMA heap {}: {error}; {remedy}", path.display()))
        })?;
        let length = bench.size.next_multiple_of(page_size());
        let _claim = bench.stock.host_memory.claim(length)?;
        let allocate = || {
            let mut allocation = HeapAllocation {
                len: length as u64,
                fd: 0,
                fd_flags: (libc::O_RDWR | libc::O_CLOEXEC) as u32,
                heap_flags: 0,
            };
            // SAFETY: the request takes this struct, and answers with a new descriptor that nothing else has mapped.
            unsafe {
                ioctl(&heap, DMA_HEAP_IOCTL_ALLOC, &mut allocation)?;
                let file = File::from_raw_fd(allocation.fd as i32);
                Ok(Self { memory: MmapOptions::new().len(length).map_mut(&file)?, file, _claim })
            }
        };
        allocate().map_err(|error: io::Error| {
            let kind =
                if error.kind() == io::ErrorKind::OutOfMemory { ProblemKind::NoMemory } else { ProblemKind::Failed };
            kind.because(format!("cannot get a dma-buf from {}: {error}", path.display()))
        })
    }

    fn visit(&mut self, access: u64, visit: impl FnOnce(&mut [u8])) -> Reply<()> {
        let sync = |mut flags: u64| {
            // SAFETY: the request takes one `u64`.
            let result = unsafe { ioctl(&self.file, DMA_BUF_IOCTL_SYNC, &mut flags) };
            result.map_err(|error| ProblemKind::Failed.because(format!("DMA_BUF_IOCTL_SYNC failed: {error}")))
        };
        sync(access)?;
        visit(&mut self.memory);
        sync(access | SYNC_END)
    }
}

/// Tries again after `EINTR` and `EAGAIN`, as the dma-buf documentation asks.
///
/// # Safety
/// `T` must be what the request takes.
unsafe fn ioctl<T>(file: &File, request: u32, argument: &mut T) -> io::Result<()> {
    // SAFETY: the caller vouches for `T`.
    while unsafe { libc::ioctl(file.as_raw_fd(), request as _, &raw mut *argument) } < 0 {
        let error = io::Error::last_os_error();
        if !matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) {
            return Err(error);
        }
    }
    Ok(())
}

pub struct ImportDmaBuf<'a> {
    imported: Imported,
    /// Kept even for `fresh`: a camera reuses its frames, and only the import is new.
    frame: Loan<'a, DmaBuf>,
}

impl<'a> ImportDmaBuf<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        require_support(bench.stock.device.imports_dma_buf, "the device lacks cl_arm_import_memory_dma_buf")?;
        let frame = bench.stock.this_size.lend([0; 4], || DmaBuf::new(bench))?;
        let mut descriptor = frame.file.as_raw_fd();
        // SAFETY: the frame outlives the import.
        let imported = unsafe { Imported::new(bench, Kind::DmaBuf, (&raw mut descriptor).cast(), frame.memory.len()) }?;
        Ok(Self { imported, frame })
    }
}

impl Route for ImportDmaBuf<'_> {
    fn data(&self) -> Data {
        self.imported.held()
    }

    fn upload(&mut self, _: &Queue, source: &mut Source) -> Reply<()> {
        let size = self.data().size;
        self.frame.visit(SYNC_WRITE, |memory| source.put(0, &mut memory[..size]))
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        let size = self.data().size;
        queue.finish()?;
        self.frame.visit(SYNC_READ, |memory| sink.take(0, &memory[..size]))
    }
}
