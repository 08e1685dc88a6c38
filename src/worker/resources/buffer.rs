//! Buffers, and pinned memory.

use std::{
    ops::{Deref, DerefMut},
    ptr::null_mut,
    rc::Rc,
};

use cl3::ext::{
    CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR,
    cl_mem_flags,
};
use opencl3::context::Context;

use super::Resources;
use crate::{
    case::Flag,
    worker::{
        cl::{Mapping, Mem, Queue, Wait},
        error::Result,
        kernels::Data,
        memory::Claim,
    },
};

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
    pub size: usize,
    claims: Vec<Claim>,
}

impl Buffer {
    /// Where the flags take a host pointer, it gets pages of its own.
    pub fn new(context: &Context, resources: &Resources, flags: cl_mem_flags, size: usize) -> Result<Self> {
        if flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) == 0 {
            // SAFETY: these flags take no host pointer.
            return unsafe { Self::over(context, resources, flags, size, null_mut()) };
        }
        let (mut pages, claim) = resources.pages(size)?.into_parts();
        // SAFETY: the pages last through the call, and with `use-host-ptr` as long as the buffer.
        let mut buffer = unsafe { Self::over(context, resources, flags, size, pages.as_mut_ptr()) }?;
        if flags & CL_MEM_USE_HOST_PTR != 0 {
            buffer.mem.keep_alive(pages)?;
            buffer.claims.push(claim);
        }
        Ok(buffer)
    }

    /// # Safety
    /// As for [`Mem::buffer_over`].
    pub unsafe fn over(
        context: &Context,
        resources: &Resources,
        flags: cl_mem_flags,
        size: usize,
        host: *mut u8,
    ) -> Result<Self> {
        let claims = resources.claim_object(size)?.into();
        // SAFETY: the caller vouches for `host`.
        Ok(Self { mem: unsafe { Mem::buffer_over(context, flags, size, host) }?, size, claims })
    }

    /// An import takes no memory of its own.
    pub fn imported(mem: Mem, size: usize) -> Self {
        Self { mem, size, claims: Vec::new() }
    }

    pub fn data(&self) -> Data<'_> {
        Data::Buffer(&self.mem, self.size)
    }
}

/// Host memory that the driver can reach directly: an `alloc-host-ptr` buffer that stays mapped and that no command
/// ever names.
pub struct Pinned {
    buffer: Buffer,
    memory: *mut [u8],
    mapping: Option<Mapping>,
    queue: Rc<Queue>,
}

impl Pinned {
    pub fn new(context: &Context, resources: &Resources, queue: Rc<Queue>, size: usize) -> Result<Self> {
        let buffer = Buffer::new(context, resources, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size)?;
        let mapping = queue.map(&buffer.mem, CL_MAP_READ | CL_MAP_WRITE, size, Wait::Now)?;
        Ok(Self { buffer, memory: mapping.as_ptr(), mapping: Some(mapping), queue })
    }

    pub fn as_ptr(&self) -> *mut [u8] {
        self.memory
    }
}

impl Deref for Pinned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the whole buffer is mapped until drop.
        unsafe { &*self.memory }
    }
}

impl DerefMut for Pinned {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the whole buffer is mapped for writing until drop.
        unsafe { &mut *self.memory }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if let Some(mapping) = self.mapping.take() {
            let _ = self.queue.unmap(&self.buffer.mem, mapping).and_then(|()| self.queue.finish());
        }
    }
}
