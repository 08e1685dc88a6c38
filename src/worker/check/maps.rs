//! Mapping buffers and images.

use std::{array, ffi::CStr};

use cl3::ext::{CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION};

use super::{Subject, buffers::read_and_compare, compare, require_support};
use crate::{
    case::{Grade, Graded},
    worker::{
        cl::{
            Call,
            counted::{Buffer, Image},
        },
        error::Result,
    },
};

const COUNT: usize = 100;
const ADD: &CStr =
    c"kernel void add(global float *a, global const float *b) { for (int i = 0; i < 100; i++) a[i] += b[i]; }";

/// The result depends on every step: both initial copies, the kernel, the copy and the map.
pub fn read(subject: &Subject) -> Result<Graded> {
    require_support(subject.device.compiler_available().called("clGetDeviceInfo")?, "the driver has no compiler")?;
    // Whole numbers add exactly under every rounding mode.
    let floats = |first: f32, step: f32| -> [f32; COUNT] { array::from_fn(|index| first + step * index as f32) };
    subject.with_queue(0, |context, queue| {
        let (a, b) = (Buffer::holding(context, &floats(1.0, 1.0))?, Buffer::holding(context, &floats(-7.0, -3.0))?);
        // SAFETY: the kernel takes two buffers of 100 floats.
        unsafe { queue.run_task((context, subject.device), (ADD, c"add"), &[&a, &b]) }?;
        a.copy_to(queue, &b, size_of::<[f32; COUNT]>())?;
        let mut actual = [0.0; COUNT];
        b.read_mapped(queue, &mut actual)?;
        compare("read through a map", &floats(-6.0, -2.0), &actual)?;
        a.release()?;
        b.release()
    })?;
    Ok(Grade::Pass.because("100 floats came through a kernel, a copy and a map"))
}

pub fn write(subject: &Subject) -> Result<Graded> {
    subject.with_queue(0, |context, queue| {
        let mut data: [i32; COUNT] = array::from_fn(|index| index as i32 + 1);
        let buffer = Buffer::holding(context, &data)?;
        for access in [CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION] {
            data = data.map(|value| !value);
            buffer.write_mapped(queue, access, &data)?;
            read_and_compare("written through a map", queue, &buffer, &data)?;
        }
        buffer.release()
    })?;
    Ok(Grade::Pass.because("what was written through a map reached the buffer"))
}

pub fn image(subject: &Subject) -> Result<Graded> {
    require_support(subject.described.largest_image.is_some(), "the device has no images")?;
    subject.with_queue(0, |context, queue| {
        // An odd width, so that drivers pad the rows.
        let image = Image::new(context, 33, 7)?;
        let first: Vec<u8> = (0..image.size()).map(|index| (index % 251 + 1) as u8).collect();
        let second: Vec<u8> = first.iter().map(|byte| !byte).collect();
        image.write(queue, &first)?;

        let mut pixels = second.clone();
        let pitch = image.swap_mapped(queue, &mut pixels)?;
        compare(&format!("read through a map with a row pitch of {pitch} bytes"), &first, &pixels)?;

        image.read(queue, &mut pixels)?;
        compare("written through a map", &second, &pixels)?;
        let note = format!("rows of {} bytes were read and written at a pitch of {pitch}", image.row_size());
        image.release().map(|()| Grade::Pass.because(note))
    })
}
