//! Mapping buffers and images.

use std::{
    array,
    ffi::c_void,
    ptr::{self, null, null_mut},
};

use cl3::ext::*;

use super::{
    compare, require, require_support,
    session::{Session, Subject, complete, release},
};
use crate::{
    case::{Grade, Graded},
    worker::cl::{Call, call, create},
    worker::error::Result,
};

const COUNT: usize = 100;
const KERNEL: &std::ffi::CStr =
    c"kernel void add(global float *a, global const float *b) { for (int i = 0; i < 100; i++) a[i] += b[i]; }";

/// The result depends on every step: both initial copies, the kernel, the copy and the map.
pub fn read(subject: &Subject) -> Result<Graded> {
    require_support(subject.device.compiler_available().called("clGetDeviceInfo")?, "the driver has no compiler")?;
    // Whole numbers add exactly under every rounding mode.
    let floats = |first: f32, step: f32| -> [f32; COUNT] { array::from_fn(|index| first + step * index as f32) };
    subject.with_session(0, |session| {
        let (a, b) = (session.buffer_holding(&floats(1.0, 1.0))?, session.buffer_holding(&floats(-7.0, -3.0))?);
        add(session, subject.device.id(), [a, b])?;
        session.copy(a, b, size_of::<[f32; COUNT]>())?;
        let mapped = map(session, b, CL_MAP_READ)?;
        // SAFETY: a blocking map gives the host the buffer's bytes until the unmap.
        let actual = unsafe { mapped.cast::<[f32; COUNT]>().read_unaligned() };
        unmap(session, b, mapped)?;
        compare("read through a map", &floats(-6.0, -2.0), &actual)?;
        release(&[a, b])
    })?;
    Ok(Grade::Pass.because("100 floats came through a kernel, a copy and a map"))
}

pub fn write(subject: &Subject) -> Result<Graded> {
    subject.with_session(0, |session| {
        let mut data: [i32; COUNT] = array::from_fn(|index| index as i32 + 1);
        let buffer = session.buffer_holding(&data)?;
        for access in [CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION] {
            data = data.map(|value| !value);
            let mapped = map(session, buffer, access)?;
            // SAFETY: a blocking map gives the host the buffer's bytes until the unmap.
            unsafe { mapped.cast::<[i32; COUNT]>().write_unaligned(data) };
            unmap(session, buffer, mapped)?;
            session.expect("written through a map", buffer, &data)?;
        }
        release(&[buffer])
    })?;
    Ok(Grade::Pass.because("what was written through a map reached the buffer"))
}

/// Runs the kernel as a single task.
fn add(session: Session, device: cl_device_id, buffers: [cl_mem; 2]) -> Result<()> {
    let program = create!(clCreateProgramWithSource(session.context, 1, &KERNEL.as_ptr(), null()))?;
    call!(clBuildProgram(program, 1, &device, c"".as_ptr(), None, null_mut()))?;
    let kernel = create!(clCreateKernel(program, c"add".as_ptr()))?;
    for (index, buffer) in (0..).zip(&buffers) {
        call!(clSetKernelArg(kernel, index, size_of::<cl_mem>(), ptr::from_ref(buffer).cast()))?;
    }
    let mut event = null_mut();
    call!(clEnqueueNDRangeKernel(session.queue, kernel, 1, null(), &1, &1, 0, null(), &mut event))?;
    complete(event)?;
    call!(clReleaseKernel(kernel))?;
    call!(clReleaseProgram(program))
}

fn map(session: Session, buffer: cl_mem, access: cl_map_flags) -> Result<*mut c_void> {
    create!(clEnqueueMapBuffer(session.queue, buffer, CL_BLOCKING, access, 0, 4 * COUNT, 0, null(), null_mut()))
}

fn unmap(session: Session, object: cl_mem, mapped: *mut c_void) -> Result<()> {
    let mut event = null_mut();
    call!(clEnqueueUnmapMemObject(session.queue, object, mapped, 0, null(), &mut event))?;
    complete(event)
}

/// An odd width, so that drivers pad the rows.
const REGION: [usize; 3] = [33, 7, 1];
const ORIGIN: [usize; 3] = [0; 3];
const ROW: usize = 4 * REGION[0];

pub fn image(subject: &Subject) -> Result<Graded> {
    require_support(subject.described.largest_image.is_some(), "the device has no images")?;
    let first: Vec<u8> = (0..ROW * REGION[1]).map(|index| (index % 251 + 1) as u8).collect();
    let second: Vec<u8> = first.iter().map(|byte| !byte).collect();
    let (origin, region) = (ORIGIN.as_ptr(), REGION.as_ptr());
    subject.with_session(0, |session| {
        let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };
        // SAFETY: zero is what OpenCL wants in the unused fields.
        let unused = unsafe { std::mem::zeroed() };
        let shape = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: REGION[0],
            image_height: REGION[1],
            ..unused
        };
        let image = create!(clCreateImage(session.context, CL_MEM_READ_WRITE, &format, &shape, null_mut()))?;
        let queue = session.queue;
        let from = first.as_ptr().cast_mut().cast();
        call!(clEnqueueWriteImage(queue, image, CL_BLOCKING, origin, region, 0, 0, from, 0, null(), null_mut()))?;

        let (access, mut pitch) = (CL_MAP_READ | CL_MAP_WRITE, 0);
        #[rustfmt::skip]
        let mapped = create!(clEnqueueMapImage(
            queue, image, CL_BLOCKING, access, origin, region, &mut pitch, &mut 0, 0, null(), null_mut()
        ))?;
        require(pitch >= ROW, || format!("the row pitch is {pitch} bytes, and a row has {ROW}"))?;
        let mut pixels = second.clone();
        for (index, row) in pixels.chunks_mut(ROW).enumerate() {
            // SAFETY: a blocking map gives the host these rows, `pitch` bytes apart, until the unmap.
            unsafe { ptr::swap_nonoverlapping(mapped.cast::<u8>().add(index * pitch), row.as_mut_ptr(), ROW) };
        }
        unmap(session, image, mapped)?;
        compare(&format!("read through a map with a row pitch of {pitch} bytes"), &first, &pixels)?;

        let to = pixels.as_mut_ptr().cast();
        call!(clEnqueueReadImage(queue, image, CL_BLOCKING, origin, region, 0, 0, to, 0, null(), null_mut()))?;
        compare("written through a map", &second, &pixels)?;
        release(&[image])?;
        Ok(Grade::Pass.because(format!("rows of {ROW} bytes were read and written at a pitch of {pitch}")))
    })
}
