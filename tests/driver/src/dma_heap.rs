//! A stand-in for a DMA heap, for when this library is in `LD_PRELOAD`.
//!
//! A buffer is a memfd of twice the size asked for. The application maps the first half, which
//! plays the CPU's cache; the device works on the second. Only `DMA_BUF_IOCTL_SYNC` carries data
//! between them, so an access that is not bracketed by it sees or leaves stale bytes.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Mutex;

use libc::{c_int, c_ulong, c_void};
use memmap2::MmapRaw;

use crate::bytes::{Damage, Place, line, transfer};
use crate::call::Call;

const DMA_HEAP_IOCTL_ALLOC: u32 = 0xC018_4800;
const DMA_BUF_IOCTL_SYNC: u32 = 0x4008_6200;
pub const SYNC_READ: u64 = 1;
pub const SYNC_WRITE: u64 = 2;
pub const SYNC_END: u64 = 4;

#[repr(C)]
struct Allocation {
    length: u64,
    fd: u32,
    fd_flags: u32,
    heap_flags: u64,
}

/// For each buffer's device and inode, the direction of the CPU access that is open on it, or 0.
static ACCESSES: Mutex<BTreeMap<(u64, u64), u64>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct DmaBuf {
    id: (u64, u64),
    pub size: usize,
    pub cache: Place,
    pub device: Place,
}

impl DmaBuf {
    /// A new buffer, and its descriptor.
    pub unsafe fn allocate(length: u64) -> Option<(Self, File)> {
        let fd = libc::memfd_create(c"dma-buf".as_ptr(), libc::MFD_CLOEXEC);
        let file = (fd >= 0).then(|| File::from_raw_fd(fd))?;
        file.set_len(2 * length.next_multiple_of(4096)).ok()?;
        let metadata = file.metadata().ok()?;
        ACCESSES.lock().unwrap().insert((metadata.dev(), metadata.ino()), 0);
        Some((Self::open(fd)?, file))
    }

    /// The buffer behind a descriptor, if it came from this heap.
    pub unsafe fn open(fd: c_int) -> Option<Self> {
        let borrowed = (fd >= 0).then(|| BorrowedFd::borrow_raw(fd))?;
        let file = File::from(borrowed.try_clone_to_owned().ok()?);
        let metadata = file.metadata().ok()?;
        let (id, size) = ((metadata.dev(), metadata.ino()), metadata.len() as usize / 2);
        ACCESSES.lock().unwrap().get(&id)?;
        let cache = Place::owning(MmapRaw::map_raw(file.as_raw_fd()).ok()?);
        let device = cache.clone().at([size, 0, 0]);
        Some(Self { id, size, cache, device })
    }

    /// The direction of the CPU access that is open, or 0.
    pub fn cpu_access(&self) -> u64 {
        ACCESSES.lock().unwrap()[&self.id]
    }

    pub fn invalidate_cache(&self, damage: Damage) {
        // SAFETY: the halves are of this size.
        unsafe { transfer(&self.device, &self.cache, line(self.size), damage) }
    }

    pub fn clean_cache(&self, damage: Damage) {
        // SAFETY: the halves are of this size.
        unsafe { transfer(&self.cache, &self.device, line(self.size), damage) }
    }

    pub fn sync(&self, flags: u64, damage: Damage) -> Option<()> {
        let (direction, end) = (flags & !SYNC_END, flags & SYNC_END != 0);
        let mut accesses = ACCESSES.lock().unwrap();
        let open = accesses.get_mut(&self.id)?;
        let paired = *open == if end { direction } else { 0 };
        (paired && (1..=SYNC_READ | SYNC_WRITE).contains(&direction)).then_some(())?;
        *open = if end { 0 } else { direction };
        if !end {
            self.invalidate_cache(damage);
        } else if direction & SYNC_WRITE != 0 {
            self.clean_cache(damage);
        }
        Some(())
    }
}

unsafe fn allocate(request: &mut Allocation) -> Option<()> {
    let flags = request.fd_flags as c_int & !libc::O_CLOEXEC;
    (request.length > 0 && request.fd == 0 && request.heap_flags == 0).then_some(())?;
    (flags == libc::O_RDWR).then_some(())?;
    request.fd = DmaBuf::allocate(request.length)?.1.into_raw_fd() as u32;
    Some(())
}

/// libc's is variadic; on Linux one pointer argument is passed the same way.
#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(fd: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let done = match request as u32 {
        DMA_HEAP_IOCTL_ALLOC => allocate(&mut *argument.cast()),
        DMA_BUF_IOCTL_SYNC => DmaBuf::open(fd)
            .and_then(|buffer| buffer.sync(*argument.cast(), Call::sized("DMA_BUF_IOCTL_SYNC", buffer.size).damage())),
        _ => return libc::syscall(libc::SYS_ioctl, fd, request, argument) as c_int,
    };
    if done.is_some() {
        return 0;
    }
    *libc::__errno_location() = libc::EINVAL;
    -1
}
