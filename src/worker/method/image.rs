//! RGBA8 2D images: read and written, mapped, and copied to and from a buffer.

use std::{
    ptr::{null, null_mut},
    slice,
};

use cl3::ext::{CL_BLOCKING, CL_MAP_READ, CL_MEM_READ_WRITE, CL_NON_BLOCKING, cl_map_flags};

use super::{map, route::*, shape::Shape};
use crate::{
    case::Flag,
    worker::{
        bench::flag_bits,
        cl::{Mem, call, create},
        kernels::Place,
        memory::Claim,
        require_support,
    },
};

const ORIGIN: &[usize; 3] = &[0; 3];

struct Image {
    mem: Mem,
    shape: Shape,
    region: [usize; 3],
    _claims: [Claim; 2],
}

impl Image {
    fn new<'a>(bench: &Bench<'a>, flag: Flag) -> Reply<Loan<'a, Self>> {
        let largest = bench.stock.device.largest_image;
        require_support(largest.is_some(), "the device has no images")?;
        let shape @ Shape { width, height } = Shape::of(bench.size)?;
        let fits = largest.is_some_and(|(widest, highest)| width <= widest && height <= highest);
        require_support(fits, "the device has no image of this size")?;
        bench.stock.this_size.lend([flag as usize, 0, 0, 0], || {
            let _claims = bench.stock.claim(bench.size)?;
            let mem = Mem::image(bench.station.context.get(), CL_MEM_READ_WRITE | flag_bits(flag), width, height)?;
            Ok(Self { mem, shape, region: [width, height, 1], _claims })
        })
    }

    fn data(&self) -> Data {
        Data { place: Place::Image(self.mem.get()), size: self.shape.row_bytes() * self.shape.height }
    }

    /// Maps the image, and gives `visit` each row's offset in the data and its address.
    fn visit_rows(&self, queue: &Queue, access: cl_map_flags, mut visit: impl FnMut(usize, *mut u8)) -> Reply<()> {
        let (image, region, mut pitch) = (self.mem.get(), self.region.as_ptr(), 0);
        let mapped = create!(clEnqueueMapImage(
            queue.get(),
            image,
            CL_BLOCKING,
            access,
            ORIGIN.as_ptr(),
            region,
            &mut pitch,
            null_mut(),
            0,
            null(),
            null_mut()
        ))?;
        for row in 0..self.shape.height {
            visit(row * self.shape.row_bytes(), mapped.cast::<u8>().wrapping_add(row * pitch));
        }
        queue.unmap(&self.mem, mapped)
    }

    fn copy_from(&self, queue: &Queue, buffer: &Buffer) -> Reply<()> {
        call!(clEnqueueCopyBufferToImage(
            queue.get(),
            buffer.mem.get(),
            self.mem.get(),
            0,
            ORIGIN.as_ptr(),
            self.region.as_ptr(),
            0,
            null(),
            null_mut()
        ))
    }

    fn copy_to(&self, queue: &Queue, buffer: &Buffer) -> Reply<()> {
        call!(clEnqueueCopyImageToBuffer(
            queue.get(),
            self.mem.get(),
            buffer.mem.get(),
            ORIGIN.as_ptr(),
            self.region.as_ptr(),
            0,
            0,
            null(),
            null_mut()
        ))
    }
}

pub struct ReadWrite<'a>(Loan<'a, Image>);

impl<'a> ReadWrite<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        Image::new(bench, bench.series.flag).map(Self)
    }
}

impl Route for ReadWrite<'_> {
    fn data(&self) -> Data {
        self.0.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        let (image, region, from) = (self.0.mem.get(), self.0.region.as_ptr(), source.array().as_ptr().cast());
        call!(clEnqueueWriteImage(
            queue.get(),
            image,
            CL_NON_BLOCKING,
            ORIGIN.as_ptr(),
            region,
            0,
            0,
            from,
            0,
            null(),
            null_mut()
        ))
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        let (image, region, to) = (self.0.mem.get(), self.0.region.as_ptr(), sink.array().as_mut_ptr().cast());
        call!(clEnqueueReadImage(
            queue.get(),
            image,
            CL_NON_BLOCKING,
            ORIGIN.as_ptr(),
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

pub struct Map<'a> {
    image: Loan<'a, Image>,
    write_access: cl_map_flags,
}

impl<'a> Map<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        Ok(Self { image: Image::new(bench, bench.series.flag)?, write_access: bench.write_access() })
    }
}

impl Route for Map<'_> {
    fn data(&self) -> Data {
        self.image.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        let length = self.image.shape.row_bytes();
        self.image.visit_rows(queue, self.write_access, |offset, row| {
            // SAFETY: each row is mapped for writing during the visit.
            source.put(offset, unsafe { slice::from_raw_parts_mut(row, length) })
        })
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        let length = self.image.shape.row_bytes();
        self.image.visit_rows(queue, CL_MAP_READ, |offset, row| {
            // SAFETY: each row is mapped for reading during the visit.
            sink.take(offset, unsafe { slice::from_raw_parts(row, length) })
        })
    }
}

/// Between a buffer that the host maps and an image.
pub struct Copy<'a> {
    image: Loan<'a, Image>,
    near: map::Map<'a>,
}

impl<'a> Copy<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        Ok(Self { image: Image::new(bench, Flag::None)?, near: map::Map::new(bench)? })
    }
}

impl Route for Copy<'_> {
    fn data(&self) -> Data {
        self.image.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        self.near.upload(queue, source)?;
        self.image.copy_from(queue, &self.near.buffer)
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        self.image.copy_to(queue, &self.near.buffer)?;
        self.near.download(queue, sink)
    }
}

/// From a buffer to an image, and back to another buffer.
pub fn mover<'a>(bench: &'a Bench) -> Reply<Mover<'a>> {
    let image = Image::new(bench, Flag::None)?;
    Ok(Box::new(move |queue, from, to, data| {
        image.copy_from(queue, from)?;
        image.copy_to(queue, to).map(|()| data)
    }))
}
