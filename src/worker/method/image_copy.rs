//! Copies between an image and a buffer. To and from the host, that buffer is mapped.

use super::{map::Map, transfer::*};
use crate::{case::Flag, worker::context::CaseImage};

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(ImageCopy { image: case.image(Flag::None)?, mapped: Map::new(case)? }))
}

/// From a buffer to an image, and back to another buffer.
pub fn device_copy<'a>(case: &'a CaseContext) -> Result<DeviceCopy<'a>> {
    let image = case.image(Flag::None)?;
    Ok(Box::new(move |queue, from, to, data| {
        queue.copy_to_image(&from.mem, &image)?;
        queue.copy_from_image(&image, &to.mem).map(|()| data)
    }))
}

struct ImageCopy {
    image: CaseImage,
    mapped: Map,
}

impl Transfer for ImageCopy {
    fn data(&self) -> Data<'_> {
        Data::Image(&self.image)
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        self.mapped.upload(queue, source)?;
        queue.copy_to_image(&self.mapped.buffer.mem, &self.image)
    }

    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        queue.copy_from_image(&self.image, &self.mapped.buffer.mem)?;
        self.mapped.start_download(queue, sink)
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        self.mapped.finish_download(queue, sink)
    }
}
