//! A dma-buf from a DMA heap. The host must bracket its accesses with cache syncs.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, AsRawFd, FromRawFd},
};

use memmap2::{MmapMut, MmapOptions};
use rustix::param::page_size;

use super::{Access, Resources, SharedMemory};
use crate::{
    case::ProblemKind,
    worker::{
        cl::Importable,
        error::{Error, Result},
        machine::dma_heap_path,
        memory::Claim,
    },
};

// From Linux's include/uapi/linux/dma-heap.h and dma-buf.h.
const DMA_HEAP_IOCTL_ALLOC: u32 = 0xc018_4800;
const DMA_BUF_IOCTL_SYNC: u32 = 0x4008_6200;
const SYNC_READ: u64 = 1;
const SYNC_WRITE: u64 = 2;
const SYNC_START: u64 = 0;
const SYNC_END: u64 = 4;

#[repr(C)]
struct HeapAllocation {
    len: u64,
    fd: u32,
    fd_flags: u32,
    heap_flags: u64,
}

pub struct DmaBuf {
    file: File,
    memory: MmapMut,
    size: usize,
    _claim: Claim,
}

impl DmaBuf {
    pub fn new(resources: &Resources, size: usize) -> Result<Self> {
        let path = dma_heap_path();
        let heap = File::open(&path).map_err(|error| {
            let remedy = "get access to it, or name another heap in CLBANDWIDTH_DMA_HEAP";
            ProblemKind::Unsupported.because(format!("cannot open the DMA heap {}: {error}; {remedy}", path.display()))
        })?;
        let length = size.next_multiple_of(page_size());
        let _claim = resources.claim_host(length)?;
        let allocate = || {
            let fd_flags = (libc::O_RDWR | libc::O_CLOEXEC) as u32;
            let mut allocation = HeapAllocation { len: length as u64, fd: 0, fd_flags, heap_flags: 0 };
            // SAFETY: the request takes this struct, and answers with a new descriptor that nothing else has mapped.
            unsafe {
                ioctl(&heap, DMA_HEAP_IOCTL_ALLOC, &mut allocation)?;
                let file = File::from_raw_fd(allocation.fd as i32);
                Ok(Self { memory: MmapOptions::new().len(length).map_mut(&file)?, file, size, _claim })
            }
        };
        allocate().map_err(|error: io::Error| {
            let is_full = error.kind() == io::ErrorKind::OutOfMemory;
            let kind = if is_full { ProblemKind::NoMemory } else { ProblemKind::Failed };
            Error::new(kind, format!("cannot get a dma-buf from {}: {error}", path.display()))
        })
    }

    /// Only between `begin` and `end` are they what the device sees.
    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory[..self.size]
    }

    pub fn begin(&self, access: Access) -> Result<()> {
        self.sync(access, SYNC_START)
    }

    pub fn end(&self, access: Access) -> Result<()> {
        self.sync(access, SYNC_END)
    }

    fn sync(&self, access: Access, moment: u64) -> Result<()> {
        let mut flags = moment | access.bits(SYNC_READ, SYNC_WRITE);
        // SAFETY: the request takes one `u64`.
        let result = unsafe { ioctl(&self.file, DMA_BUF_IOCTL_SYNC, &mut flags) };
        result.map_err(|error| Error::new(ProblemKind::Failed, format!("DMA_BUF_IOCTL_SYNC failed: {error}")))
    }
}

impl SharedMemory for DmaBuf {
    fn importable(&mut self) -> Importable<'_> {
        Importable::DmaBuf(self.file.as_fd(), self.memory.len())
    }

    fn visit(&mut self, access: Access, visit: impl FnOnce(&mut [u8])) -> Result<()> {
        self.begin(access)?;
        visit(self.bytes());
        self.end(access)
    }
}

/// Tries again after `EINTR` and `EAGAIN`, as the dma-buf documentation asks. It goes through the C library, where
/// the tests' stand-in for a heap can answer.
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
