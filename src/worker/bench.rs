//! One case, and everything that jobs and methods need to carry it out.

use std::{
    ffi::c_void,
    ops::{Deref, DerefMut},
    ptr::null_mut,
    rc::Rc,
    slice,
};

use cl3::ext::*;

use super::{
    cl::{Mem, Queue},
    kernels::{Data, Kernels, Place},
    memory::{Claim, Loan, Pages},
    require_support,
    station::Station,
    stock::Stock,
};
use crate::{
    case::{Case, Flag, Job, Options, ProblemKind, QueueMode, Series},
    protocol::Reply,
};

pub struct Bench<'a> {
    pub stock: &'a Stock,
    pub station: &'a Station,
    pub kernels: &'a Kernels,
    pub queue: Rc<Queue>,
    pub series: Series,
    pub options: Options,
    pub size: usize,
}

impl<'a> Bench<'a> {
    pub fn new(stock: &'a Stock, station: &'a Station, case: Case) -> Reply<Self> {
        let options = case.series.variant.options();
        require_support(
            options.queue != QueueMode::OutOfOrder || stock.device.out_of_order,
            "the device has no out-of-order queues",
        )?;
        // The factor leaves room for sums of sizes on a 32-bit board.
        let size = isize::try_from(case.size.0 * 8)
            .map_err(|_| ProblemKind::NoMemory.because("too large for this process's address space"))?
            as usize
            / 8;
        Ok(Self {
            stock,
            station,
            kernels: &station.kernels,
            queue: station.queue(0, options.queue)?,
            series: case.series,
            options,
            size,
        })
    }

    /// A buffer of the case's size. Unless the variant wants a fresh one, earlier cases may have used it.
    pub fn buffer(&self, flag: Flag) -> Reply<Loan<'a, Buffer>> {
        let flags = flag_bits(flag) | self.access();
        let create = || {
            let takes_pointer = matches!(flag, Flag::CopyHostPtr | Flag::UseHostPtr);
            let mut backing = takes_pointer.then(|| Pages::new(&self.stock.host_memory, self.size)).transpose()?;
            let host = backing.as_mut().map_or(null_mut(), |pages| pages.as_mut_ptr().cast());
            // SAFETY: the pages last through the call, and with `use-host-ptr` as long as the buffer.
            let buffer = unsafe { self.buffer_over(flags, self.size, host) }?;
            let kept = backing.filter(|_| flag == Flag::UseHostPtr).map(Pages::into_parts);
            let _backing = kept.map(|(memory, claim)| buffer.mem.keep_alive(memory).map(|()| claim)).transpose()?;
            Ok(Buffer { _backing, ..buffer })
        };
        if self.options.fresh || self.series.job == Job::CrossDevice {
            return create().map(Loan::disposable);
        }
        self.stock.this_size.lend([flags as usize, 0, 0, 0], create)
    }

    /// # Safety
    /// As for [`Mem::buffer`].
    pub unsafe fn buffer_over(&self, flags: cl_mem_flags, size: usize, host: *mut c_void) -> Reply<Buffer> {
        let _claims = self.stock.claim(size)?;
        // SAFETY: the caller vouches for `host`.
        let mem = unsafe { Mem::buffer(&self.station.context, flags, size, host) }?;
        Ok(Buffer { mem, size, _claims, _backing: None })
    }

    pub fn pinned(&self, size: usize) -> Reply<Pinned> {
        // SAFETY: these flags take no host pointer.
        let buffer = unsafe { self.buffer_over(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, null_mut()) }?;
        let mapped = self.queue.map(&buffer.mem, CL_MAP_READ | CL_MAP_WRITE, size)?;
        Ok(Pinned { buffer, mapped, queue: self.queue.clone() })
    }

    /// How many transfers share one reading of the clock.
    pub fn in_flight(&self) -> usize {
        match self.series.job {
            // A small `memcpy` is too short for the clock.
            Job::Host => ((256 << 10) / self.size).clamp(1, 256),
            _ if self.options.overlapped => 4,
            _ => 1,
        }
    }

    /// How to map for writing.
    pub fn write_access(&self) -> cl_map_flags {
        if self.options.map_keeps { CL_MAP_WRITE } else { CL_MAP_WRITE_INVALIDATE_REGION }
    }

    fn access(&self) -> cl_mem_flags {
        match self.series.job {
            Job::Upload if self.options.hinted => CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
            Job::Download if self.options.hinted => CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY,
            _ => CL_MEM_READ_WRITE,
        }
    }
}

pub fn flag_bits(flag: Flag) -> cl_mem_flags {
    match flag {
        Flag::None => 0,
        Flag::AllocHostPtr => CL_MEM_ALLOC_HOST_PTR,
        Flag::CopyHostPtr => CL_MEM_COPY_HOST_PTR,
        Flag::UseHostPtr => CL_MEM_USE_HOST_PTR,
    }
}

pub struct Buffer {
    pub mem: Mem,
    size: usize,
    _claims: [Claim; 2],
    _backing: Option<Claim>,
}

impl Buffer {
    pub fn data(&self) -> Data {
        Data { place: Place::Buffer(self.mem.get()), size: self.size }
    }
}

/// Host memory that the driver can reach directly: an `alloc-host-ptr` buffer that stays mapped and that no command
/// ever names.
pub struct Pinned {
    buffer: Buffer,
    mapped: *mut c_void,
    queue: Rc<Queue>,
}

impl Deref for Pinned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the whole buffer is mapped until drop.
        unsafe { slice::from_raw_parts(self.mapped.cast(), self.buffer.size) }
    }
}

impl DerefMut for Pinned {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the whole buffer is mapped for writing until drop.
        unsafe { slice::from_raw_parts_mut(self.mapped.cast(), self.buffer.size) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _ = self.queue.unmap(&self.buffer.mem, self.mapped).and_then(|()| self.queue.finish());
    }
}
