//! 2D images with four bytes to a pixel, and the commands that move their data.

use std::{
    mem,
    ptr::{self, null, null_mut},
};

use cl3::ext::{
    CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT8, cl_context, cl_image_desc, cl_image_format, cl_map_flags, cl_mem,
    cl_mem_flags,
};
use opencl3::context::Context;

use super::{Mem, Queue, Wait, buffer_commands::ORIGIN, call, create, error::allocation};
use crate::{
    case::ProblemKind,
    worker::error::{Error, Result},
};

/// A picture's size in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
}

impl Shape {
    /// The shape nearest to a square that has exactly `size` bytes.
    pub fn of(size: usize) -> Result<Self> {
        let pixels = size / 4;
        let height = (1..=pixels.isqrt()).rev().find(|&height| size.is_multiple_of(4 * height));
        let height = height.ok_or_else(|| {
            Error::new(ProblemKind::Unsupported, "the size is not a whole number of four-byte pixels")
        })?;
        Ok(Self { width: pixels / height, height })
    }

    pub fn row_bytes(self) -> usize {
        4 * self.width
    }

    pub fn bytes(self) -> usize {
        self.row_bytes() * self.height
    }
}

pub struct Image {
    pub mem: Mem,
    pub shape: Shape,
    region: [usize; 3],
}

impl Image {
    pub fn new(context: &Context, flags: cl_mem_flags, shape: Shape) -> Result<Self> {
        let Shape { width, height } = shape;
        // SAFETY: the context is alive.
        let handle = unsafe { create_image(context.get(), flags, shape) }?;
        Ok(Self { mem: Mem(handle), shape, region: [width, height, 1] })
    }
}

/// # Safety
/// `context` must be alive.
pub(super) unsafe fn create_image(context: cl_context, flags: cl_mem_flags, shape: Shape) -> Result<cl_mem> {
    let Shape { width, height } = shape;
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };
    // SAFETY: the struct holds only integers and a pointer, and zero is what OpenCL wants in the unused ones.
    let unused = unsafe { mem::zeroed() };
    let description =
        cl_image_desc { image_type: CL_MEM_OBJECT_IMAGE2D, image_width: width, image_height: height, ..unused };
    // SAFETY: there is no host pointer, and the caller vouches for the context.
    allocation(unsafe { create!(clCreateImage(context, flags, &format, &description, null_mut())) })
}

/// An image's rows in the host's address space, from when the map has completed until the unmap.
pub struct ImageMapping {
    start: *mut u8,
    pub pitch: usize,
    shape: Shape,
}

impl ImageMapping {
    /// Each row, with its offset in the packed data.
    pub fn rows(&self) -> impl Iterator<Item = (usize, *mut [u8])> {
        let length = self.shape.row_bytes();
        let row = move |index| ptr::slice_from_raw_parts_mut(self.start.wrapping_add(index * self.pitch), length);
        (0..self.shape.height).map(move |index| (index * length, row(index)))
    }
}

impl Queue {
    /// # Safety
    /// Unless the call blocks, `from` must stay as it is until the queue has finished.
    pub unsafe fn write_image(&self, to: &Image, from: &[u8], wait: Wait) -> Result<()> {
        let (origin, region, from) = (ORIGIN.as_ptr(), to.region.as_ptr(), from[..to.shape.bytes()].as_ptr().cast());
        self.transfer(wait, |blocks, event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe {
                call!(clEnqueueWriteImage(self.handle, to.mem.0, blocks, origin, region, 0, 0, from, 0, null(), event))
            }
        })
    }

    /// # Safety
    /// Unless the call blocks, `to` must be left alone until the queue has finished.
    pub unsafe fn read_image(&self, from: &Image, to: &mut [u8], wait: Wait) -> Result<()> {
        let (origin, region, to) =
            (ORIGIN.as_ptr(), from.region.as_ptr(), to[..from.shape.bytes()].as_mut_ptr().cast());
        self.transfer(wait, |blocks, event| {
            // SAFETY: the caller vouches for the host's memory, and the driver checks the rest.
            unsafe {
                call!(clEnqueueReadImage(self.handle, from.mem.0, blocks, origin, region, 0, 0, to, 0, null(), event))
            }
        })
    }

    pub fn copy_to_image(&self, from: &Mem, to: &Image) -> Result<()> {
        let (origin, region) = (ORIGIN.as_ptr(), to.region.as_ptr());
        self.transfer(Wait::Later, |_, event| {
            // SAFETY: the objects are alive, and the driver checks the size.
            unsafe {
                call!(clEnqueueCopyBufferToImage(self.handle, from.0, to.mem.0, 0, origin, region, 0, null(), event))
            }
        })
    }

    pub fn copy_from_image(&self, from: &Image, to: &Mem) -> Result<()> {
        let (origin, region) = (ORIGIN.as_ptr(), from.region.as_ptr());
        self.transfer(Wait::Later, |_, event| {
            // SAFETY: the objects are alive, and the driver checks the size.
            unsafe {
                call!(clEnqueueCopyImageToBuffer(self.handle, from.mem.0, to.0, origin, region, 0, 0, null(), event))
            }
        })
    }

    pub fn map_image(&self, image: &Image, access: cl_map_flags, wait: Wait) -> Result<ImageMapping> {
        let (origin, region, mut pitch) = (ORIGIN.as_ptr(), image.region.as_ptr(), 0);
        let start = self.transfer(wait, |blocks, event| {
            // SAFETY: the objects are alive, and the driver checks the size.
            unsafe {
                create!(clEnqueueMapImage(
                    self.handle,
                    image.mem.0,
                    blocks,
                    access,
                    origin,
                    region,
                    &mut pitch,
                    null_mut(),
                    0,
                    null(),
                    event
                ))
            }
        })?;
        Ok(ImageMapping { start: start.cast(), pitch, shape: image.shape })
    }

    /// Does not wait.
    pub fn unmap_image(&self, image: &Image, mapping: ImageMapping) -> Result<()> {
        self.unmap_at(&image.mem, mapping.start)
    }
}
