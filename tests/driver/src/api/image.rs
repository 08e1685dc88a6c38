//! 2D images.

use opencl_sys::*;

use super::transfer::{End, enqueue};
use crate::bytes::{Extent, Place};
use crate::call::{Call, Outcome, put, require, value};
use crate::memory::{Form, Memory, map_names};
use crate::objects::{Handle, Object, get};
use crate::pocl::{POCL, pocl};
use crate::rules::{Effect, Feature, lacks};
use crate::schedule::Submission;

fn pixel_size(format: &cl_image_format) -> Outcome<usize> {
    let channels = match format.image_channel_order {
        CL_R => 1,
        CL_RGBA | CL_BGRA => 4,
        _ => return Err(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    };
    match format.image_channel_data_type {
        CL_UNORM_INT8 | CL_UNSIGNED_INT8 | CL_SIGNED_INT8 => Ok(channels),
        CL_FLOAT | CL_UNSIGNED_INT32 | CL_SIGNED_INT32 => Ok(4 * channels),
        _ => Err(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    }
}

/// An origin and a region of an image, from pixels to bytes.
fn in_bytes(image: Handle, origin: &Extent, region: &Extent) -> Outcome<(Extent, Extent)> {
    let image = get::<Memory>(image)?;
    let Form::Image { pixel, .. } = image.form else {
        return Err(CL_INVALID_MEM_OBJECT);
    };
    let [origin, extent] = [origin, region].map(|&[x, y, z]| [x * pixel, y, z]);
    let inside = (0..3).all(|axis| origin[axis] + extent[axis] <= image.extent[axis]);
    require(inside, CL_INVALID_VALUE).map(|()| (origin, extent))
}

/// Starts a call on a region of an image, and gives that region as an end of a transfer.
fn on_region(
    name: &'static str,
    image: Handle,
    origin: &Extent,
    region: &Extent,
    body: impl FnOnce(&Call, End, Extent) -> Outcome,
) -> cl_int {
    let bytes = in_bytes(image, origin, region);
    Call::sized(name, size_of_region(bytes)).status(|call| {
        let (origin, extent) = bytes?;
        body(call, End::device(image, origin)?, extent)
    })
}

fn size_of_region(bytes: Outcome<(Extent, Extent)>) -> usize {
    bytes.map_or(0, |(_, extent)| extent.iter().product())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateImage(
    context: Handle,
    flags: cl_mem_flags,
    format: &cl_image_format,
    shape: &cl_image_desc,
    host: Handle,
    status: Option<&mut cl_int>,
) -> Handle {
    let pixel = pixel_size(format);
    let extent = [shape.image_width * pixel.unwrap_or(0), shape.image_height, 1];
    Call::sized("clCreateImage", extent.iter().product()).create(status, |call| {
        require(!lacks(Feature::Images), CL_INVALID_OPERATION)?;
        let form = Form::Image { format: *format, pixel: pixel? };
        require(shape.image_type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR)?;
        require(!host.is_null() || shape.image_row_pitch == 0, CL_INVALID_IMAGE_DESCRIPTOR)?;
        require(!extent.contains(&0), CL_INVALID_IMAGE_SIZE)?;
        let host = Place::host(host).pitched(shape.image_row_pitch, 0, extent);
        let image = Memory::create(call, get(context)?, flags, extent, host, form)?;
        Ok(Object::new(image).publish())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetSupportedImageFormats(
    _context: Handle,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    room: cl_uint,
    formats: *mut cl_image_format,
    count: *mut cl_uint,
) -> cl_int {
    pocl!(clGetSupportedImageFormats(POCL.context, flags, image_type, room, formats, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetImageInfo(
    image: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetImageInfo", parameter).answer((room, answer, size), |_| {
        let image = get::<Memory>(image)?;
        let Form::Image { format, pixel } = image.form else {
            return Err(CL_INVALID_MEM_OBJECT);
        };
        Ok(match parameter {
            CL_IMAGE_FORMAT => value(format),
            CL_IMAGE_ELEMENT_SIZE => value(pixel),
            CL_IMAGE_ROW_PITCH => value(image.device.row_pitch),
            CL_IMAGE_WIDTH => value(image.extent[0] / pixel),
            CL_IMAGE_HEIGHT => value(image.extent[1]),
            _ => return Err(CL_INVALID_VALUE),
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueReadImage(
    queue: Handle,
    image: Handle,
    blocking: cl_bool,
    origin: &Extent,
    region: &Extent,
    row: usize,
    slice: usize,
    host: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    on_region("clEnqueueReadImage", image, origin, region, |call, from, extent| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let to = End::host(host)?.rect(&[0; 3], [row, slice], &extent)?;
        enqueue(call, submission, CL_COMMAND_READ_IMAGE, (from, to), extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWriteImage(
    queue: Handle,
    image: Handle,
    blocking: cl_bool,
    origin: &Extent,
    region: &Extent,
    row: usize,
    slice: usize,
    host: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    on_region("clEnqueueWriteImage", image, origin, region, |call, to, extent| {
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let from = End::host(host)?.rect(&[0; 3], [row, slice], &extent)?;
        enqueue(call, submission, CL_COMMAND_WRITE_IMAGE, (from, to), extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyImageToBuffer(
    queue: Handle,
    image: Handle,
    buffer: Handle,
    origin: &Extent,
    region: &Extent,
    offset: usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    on_region("clEnqueueCopyImageToBuffer", image, origin, region, |call, from, extent| {
        let submission = Submission::new(call, queue, count, events, event)?;
        let to = End::buffer(buffer, offset)?.rect(&[0; 3], [0, 0], &extent)?;
        enqueue(call, submission, CL_COMMAND_COPY_IMAGE_TO_BUFFER, (from, to), extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyBufferToImage(
    queue: Handle,
    buffer: Handle,
    image: Handle,
    offset: usize,
    origin: &Extent,
    region: &Extent,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    on_region("clEnqueueCopyBufferToImage", image, origin, region, |call, to, extent| {
        let submission = Submission::new(call, queue, count, events, event)?;
        let from = End::buffer(buffer, offset)?.rect(&[0; 3], [0, 0], &extent)?;
        enqueue(call, submission, CL_COMMAND_COPY_BUFFER_TO_IMAGE, (from, to), extent)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMapImage(
    queue: Handle,
    image: Handle,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: &Extent,
    region: &Extent,
    row_pitch: Option<&mut usize>,
    slice_pitch: Option<&mut usize>,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
    status: Option<&mut cl_int>,
) -> Handle {
    let bytes = in_bytes(image, origin, region);
    Call::detailed("clEnqueueMapImage", &[map_names(flags).0], size_of_region(bytes)).create(status, |call| {
        let (bytes, row_pitch) = (bytes?, row_pitch.ok_or(CL_INVALID_VALUE)?);
        let submission = Submission::new(call, queue, count, events, event)?.blocking(blocking);
        let place = get::<Memory>(image)?.map(call, submission, CL_COMMAND_MAP_IMAGE, flags, bytes)?;
        let packed = bytes.1[0];
        *row_pitch = if call.has(Effect::WrongRowPitch) { packed } else { place.row_pitch };
        put(slice_pitch, 0);
        Ok(place.pointer())
    })
}
