//! Buffers and images, and the commands on them.

use std::{
    ffi::{CStr, c_void},
    ptr::{self, null, null_mut},
    slice,
};

use bytemuck::Pod;
use cl3::ext::*;
use opencl3::device::Device;

use super::{Context, Event, Queue};
use crate::{
    case::ProblemKind,
    worker::{
        cl::{Shape, buffer_commands::ORIGIN, call, create, image::create_image},
        error::Result,
    },
};

pub struct Buffer(cl_mem);

impl Buffer {
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        // SAFETY: these flags take no host pointer.
        unsafe { create!(clCreateBuffer(context.0, CL_MEM_READ_WRITE, size, null_mut())) }.map(Self)
    }

    pub fn holding<T: Pod>(context: &Context, data: &[T]) -> Result<Self> {
        let (flags, from) = (CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads the data, and only during the call.
        unsafe { create!(clCreateBuffer(context.0, flags, size_of_val(data), from)) }.map(Self)
    }

    /// Blocks, and leaves the event to the caller.
    pub fn write<T: Pod>(&self, queue: &Queue, data: &[T]) -> Result<Event> {
        let (size, from) = (size_of_val(data), data.as_ptr().cast());
        // SAFETY: the write blocks, and its size is the data's.
        Event::of(|event| unsafe {
            call!(clEnqueueWriteBuffer(queue.0, self.0, CL_BLOCKING, 0, size, from, 0, null(), event))
        })
    }

    /// Blocks, and leaves the event to the caller.
    pub fn read<T: Pod>(&self, queue: &Queue, data: &mut [T]) -> Result<Event> {
        let (size, to) = (size_of_val(data), data.as_mut_ptr().cast());
        // SAFETY: the read blocks, and its size is the data's.
        Event::of(|event| unsafe {
            call!(clEnqueueReadBuffer(queue.0, self.0, CL_BLOCKING, 0, size, to, 0, null(), event))
        })
    }

    pub fn copy_to(&self, queue: &Queue, to: &Self, size: usize) -> Result<()> {
        // SAFETY: the objects are alive, and the driver checks the size.
        Event::of(|event| unsafe { call!(clEnqueueCopyBuffer(queue.0, self.0, to.0, 0, 0, size, 0, null(), event)) })?
            .complete()
    }

    pub fn read_mapped<T: Pod>(&self, queue: &Queue, data: &mut [T]) -> Result<()> {
        let mapped = self.map(queue, CL_MAP_READ, size_of_val(data))?;
        // SAFETY: a blocking map gives the host these bytes until the unmap.
        unsafe {
            mapped.copy_to(data.as_mut_ptr().cast(), size_of_val(data));
            unmap(queue, self.0, mapped)
        }
    }

    pub fn write_mapped<T: Pod>(&self, queue: &Queue, access: cl_map_flags, data: &[T]) -> Result<()> {
        assert_ne!(access, CL_MAP_READ);
        let mapped = self.map(queue, access, size_of_val(data))?;
        // SAFETY: a blocking map gives the host these bytes until the unmap.
        unsafe {
            mapped.copy_from(data.as_ptr().cast(), size_of_val(data));
            unmap(queue, self.0, mapped)
        }
    }

    fn map(&self, queue: &Queue, access: cl_map_flags, size: usize) -> Result<*mut c_void> {
        // SAFETY: the objects are alive, and the driver checks the size.
        unsafe { create!(clEnqueueMapBuffer(queue.0, self.0, CL_BLOCKING, access, 0, size, 0, null(), null_mut())) }
    }

    pub fn release(self) -> Result<()> {
        // SAFETY: the reference is ours to give up.
        unsafe { call!(clReleaseMemObject(self.0)) }
    }
}

/// # Safety
/// `memory` must be alive, and `mapped` a mapping of it that nothing uses any more.
unsafe fn unmap(queue: &Queue, memory: cl_mem, mapped: *mut c_void) -> Result<()> {
    // SAFETY: the caller vouches for it.
    Event::of(|event| unsafe { call!(clEnqueueUnmapMemObject(queue.0, memory, mapped, 0, null(), event)) })?.complete()
}

impl Queue {
    /// Builds a kernel, runs it as a single task, and releases it.
    ///
    /// # Safety
    /// The kernel must take these buffers, and stay inside them.
    pub unsafe fn run_task(
        &self,
        (context, device): (&Context, Device),
        (source, name): (&CStr, &CStr),
        buffers: &[&Buffer],
    ) -> Result<()> {
        // SAFETY: the strings end with zero, each count is its list's, and the caller vouches for the kernel.
        unsafe {
            let program = create!(clCreateProgramWithSource(context.0, 1, &source.as_ptr(), null()))?;
            call!(clBuildProgram(program, 1, &device.id(), c"".as_ptr(), None, null_mut()))?;
            let kernel = create!(clCreateKernel(program, name.as_ptr()))?;
            for (index, buffer) in (0..).zip(buffers) {
                call!(clSetKernelArg(kernel, index, size_of::<cl_mem>(), ptr::from_ref(&buffer.0).cast()))?;
            }
            Event::of(|event| call!(clEnqueueNDRangeKernel(self.0, kernel, 1, null(), &1, &1, 0, null(), event)))?
                .complete()?;
            call!(clReleaseKernel(kernel))?;
            call!(clReleaseProgram(program))
        }
    }
}

/// A 2D image with four bytes to a pixel. Its commands take all its pixels, in packed rows.
pub struct Image {
    handle: cl_mem,
    region: [usize; 3],
}

impl Image {
    pub fn new(context: &Context, width: usize, height: usize) -> Result<Self> {
        // SAFETY: the context is alive.
        let handle = unsafe { create_image(context.0, CL_MEM_READ_WRITE, Shape { width, height }) }?;
        Ok(Self { handle, region: [width, height, 1] })
    }

    pub fn row_size(&self) -> usize {
        4 * self.region[0]
    }

    pub fn size(&self) -> usize {
        self.row_size() * self.region[1]
    }

    pub fn write(&self, queue: &Queue, pixels: &[u8]) -> Result<()> {
        let (origin, region) = (ORIGIN.as_ptr(), self.region.as_ptr());
        let from = pixels[..self.size()].as_ptr().cast_mut().cast();
        // SAFETY: the write blocks, and reads the image's size.
        unsafe {
            call!(clEnqueueWriteImage(
                queue.0,
                self.handle,
                CL_BLOCKING,
                origin,
                region,
                0,
                0,
                from,
                0,
                null(),
                null_mut()
            ))
        }
    }

    pub fn read(&self, queue: &Queue, pixels: &mut [u8]) -> Result<()> {
        let (origin, region) = (ORIGIN.as_ptr(), self.region.as_ptr());
        let to = pixels[..self.size()].as_mut_ptr().cast();
        // SAFETY: the read blocks, and writes the image's size.
        unsafe {
            call!(clEnqueueReadImage(
                queue.0,
                self.handle,
                CL_BLOCKING,
                origin,
                region,
                0,
                0,
                to,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// Exchanges its pixels with these through a map. Gives the map's row pitch.
    pub fn swap_mapped(&self, queue: &Queue, pixels: &mut [u8]) -> Result<usize> {
        let (origin, region, row_size) = (ORIGIN.as_ptr(), self.region.as_ptr(), self.row_size());
        let (access, mut pitch) = (CL_MAP_READ | CL_MAP_WRITE, 0);
        // SAFETY: the objects are alive, and the origin and the region have three numbers each.
        let mapped = unsafe {
            create!(clEnqueueMapImage(
                queue.0,
                self.handle,
                CL_BLOCKING,
                access,
                origin,
                region,
                &mut pitch,
                &mut 0,
                0,
                null(),
                null_mut()
            ))
        }?;
        if pitch < row_size {
            return Err(ProblemKind::Failed
                .because(format!("the row pitch is {pitch} bytes, and a row has {row_size}"))
                .into());
        }
        for (index, row) in pixels[..self.size()].chunks_mut(row_size).enumerate() {
            // SAFETY: a blocking map gives the host these rows, `pitch` bytes apart, until the unmap.
            row.swap_with_slice(unsafe { slice::from_raw_parts_mut(mapped.cast::<u8>().add(index * pitch), row_size) });
        }
        // SAFETY: the rows above are no longer used.
        unsafe { unmap(queue, self.handle, mapped) }.map(|()| pitch)
    }

    pub fn release(self) -> Result<()> {
        // SAFETY: the reference is ours to give up.
        unsafe { call!(clReleaseMemObject(self.handle)) }
    }
}
