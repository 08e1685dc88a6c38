//! The commands that move a buffer's data.

use std::ptr::{self, null};

use cl3::ext::{CL_MAP_READ, CL_NON_BLOCKING, cl_map_flags};

use super::{Event, Mem, Queue, Wait, call, create};
use crate::worker::{error::Result, memory::Layout};

/// A buffer's bytes in the host's address space, from when the map has completed until the unmap.
pub struct Mapping(*mut [u8]);

impl Mapping {
    pub fn as_ptr(&self) -> *mut [u8] {
        self.0
    }
}

impl Queue {
    /// # Safety
    /// Unless the call blocks, `from` must stay as it is until the queue has finished.
    pub unsafe fn write(&self, to: &Mem, from: &[u8], wait: Wait) -> Result<()> {
        let (size, from) = (from.len(), from.as_ptr().cast());
        self.transfer(wait, |blocks, event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe { call!(clEnqueueWriteBuffer(self.handle, to.0, blocks, 0, size, from, 0, null(), event)) }
        })
    }

    /// # Safety
    /// Unless the call blocks, `to` must be left alone until the queue has finished.
    pub unsafe fn read(&self, from: &Mem, to: &mut [u8], wait: Wait) -> Result<()> {
        let (size, to) = (to.len(), to.as_mut_ptr().cast());
        self.transfer(wait, |blocks, event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe { call!(clEnqueueReadBuffer(self.handle, from.0, blocks, 0, size, to, 0, null(), event)) }
        })
    }

    pub fn read_now(&self, from: &Mem, to: &mut [u8]) -> Result<()> {
        // SAFETY: the call blocks.
        unsafe { self.read(from, to, Wait::Now) }
    }

    /// # Safety
    /// `from` must be readable, and stay as it is, until the event has completed.
    pub unsafe fn write_at(&self, to: &Mem, offset: usize, from: *const [u8]) -> Result<Event> {
        let (size, from) = (from.len(), from.cast());
        self.with_event(|event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe {
                call!(clEnqueueWriteBuffer(self.handle, to.0, CL_NON_BLOCKING, offset, size, from, 0, null(), event))
            }
        })
    }

    /// # Safety
    /// `to` must be writable, and left alone, until the event has completed.
    pub unsafe fn read_at(&self, from: &Mem, offset: usize, to: *mut [u8]) -> Result<Event> {
        let (size, to) = (to.len(), to.cast());
        self.with_event(|event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe {
                call!(clEnqueueReadBuffer(self.handle, from.0, CL_NON_BLOCKING, offset, size, to, 0, null(), event))
            }
        })
    }

    /// Writes the rows that `from` holds in this layout, without their padding.
    ///
    /// # Safety
    /// `from` must stay as it is until the queue has finished.
    pub unsafe fn write_rect(&self, to: &Mem, from: &[u8], layout: Layout) -> Result<()> {
        let (region, from, Layout { row, pitch }) = (region(layout, from), from.as_ptr().cast(), layout);
        let (origin, region) = (ORIGIN.as_ptr(), region.as_ptr());
        self.transfer(Wait::Later, |blocks, event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe {
                call!(clEnqueueWriteBufferRect(
                    self.handle,
                    to.0,
                    blocks,
                    origin,
                    origin,
                    region,
                    row,
                    0,
                    pitch,
                    0,
                    from,
                    0,
                    null(),
                    event
                ))
            }
        })
    }

    /// # Safety
    /// Unless the call blocks, `to` must be left alone until the queue has finished.
    pub unsafe fn read_rect(&self, from: &Mem, to: &mut [u8], layout: Layout, wait: Wait) -> Result<()> {
        let (region, to, Layout { row, pitch }) = (region(layout, to), to.as_mut_ptr().cast(), layout);
        let (origin, region) = (ORIGIN.as_ptr(), region.as_ptr());
        self.transfer(wait, |blocks, event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe {
                call!(clEnqueueReadBufferRect(
                    self.handle,
                    from.0,
                    blocks,
                    origin,
                    origin,
                    region,
                    row,
                    0,
                    pitch,
                    0,
                    to,
                    0,
                    null(),
                    event
                ))
            }
        })
    }

    pub fn copy(&self, from: &Mem, to: &Mem, size: usize) -> Result<()> {
        self.transfer(Wait::Later, |_, event| {
            // SAFETY: the objects are alive, and the driver checks the size.
            unsafe { call!(clEnqueueCopyBuffer(self.handle, from.0, to.0, 0, 0, size, 0, null(), event)) }
        })
    }

    /// `size` must be a multiple of the pattern's length.
    pub fn fill(&self, to: &Mem, pattern: &[u8], size: usize) -> Result<()> {
        let (width, pattern) = (pattern.len(), pattern.as_ptr().cast());
        self.transfer(Wait::Later, |_, event| {
            // SAFETY: the driver copies the pattern during the call, and checks the size.
            unsafe { call!(clEnqueueFillBuffer(self.handle, to.0, pattern, width, 0, size, 0, null(), event)) }
        })
    }

    /// Maps the first `size` bytes.
    pub fn map(&self, buffer: &Mem, access: cl_map_flags, size: usize, wait: Wait) -> Result<Mapping> {
        let start = self.transfer(wait, |blocks, event| {
            // SAFETY: the objects are alive, and the driver checks the size.
            unsafe { create!(clEnqueueMapBuffer(self.handle, buffer.0, blocks, access, 0, size, 0, null(), event)) }
        })?;
        Ok(Mapping(ptr::slice_from_raw_parts_mut(start.cast(), size)))
    }

    /// Does not wait.
    pub fn unmap(&self, buffer: &Mem, mapping: Mapping) -> Result<()> {
        self.unmap_at(buffer, mapping.0.cast())
    }

    pub(super) fn unmap_at(&self, memory: &Mem, start: *mut u8) -> Result<()> {
        self.transfer(Wait::Later, |_, event| {
            // SAFETY: the objects are alive, and the driver checks the pointer.
            unsafe { call!(clEnqueueUnmapMemObject(self.handle, memory.0, start.cast(), 0, null(), event)) }
        })
    }

    /// Maps the buffer, lets `write` fill it, and unmaps it.
    pub fn write_mapped(
        &self,
        buffer: &Mem,
        access: cl_map_flags,
        size: usize,
        write: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let mapping = self.map(buffer, access, size, Wait::Now)?;
        // SAFETY: a blocking map gives the host these bytes until the unmap.
        write(unsafe { &mut *mapping.0 });
        self.unmap(buffer, mapping)
    }

    /// Maps the buffer, shows it to `read`, and unmaps it.
    pub fn read_mapped(&self, buffer: &Mem, size: usize, read: impl FnOnce(&[u8])) -> Result<()> {
        let mapping = self.map(buffer, CL_MAP_READ, size, Wait::Now)?;
        // SAFETY: the mapping is this buffer's, on this queue.
        unsafe { self.read_and_unmap(buffer, mapping, read) }
    }

    /// Waits for the map, shows the bytes to `read`, and unmaps them.
    ///
    /// # Safety
    /// `mapping` must come from mapping `buffer` on this queue.
    pub unsafe fn read_and_unmap(&self, buffer: &Mem, mapping: Mapping, read: impl FnOnce(&[u8])) -> Result<()> {
        self.finish_pending()?;
        // SAFETY: the map has completed.
        read(unsafe { &*mapping.0 });
        self.unmap(buffer, mapping)
    }
}

pub(super) const ORIGIN: &[usize; 3] = &[0; 3];

/// The whole rows in `memory`, the last of which needs no padding.
fn region(Layout { row, pitch }: Layout, memory: &[u8]) -> [usize; 3] {
    [row, (memory.len() + pitch - row) / pitch, 1]
}
