//! `clEnqueueWriteImage` and `clEnqueueReadImage`.

use super::transfer::*;
use crate::worker::context::CaseImage;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(ImageReadWrite { image: case.image(case.series.flag)?, download_wait: case.download_wait() }))
}

struct ImageReadWrite {
    image: CaseImage,
    download_wait: Wait,
}

impl Transfer for ImageReadWrite {
    fn data(&self) -> Data<'_> {
        Data::Image(&self.image)
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        // SAFETY: the caller leaves the source alone until the queue has finished.
        unsafe { queue.write_image(&self.image, source.array(), Wait::Later) }
    }

    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        // SAFETY: the caller leaves the sink alone until the download has finished.
        unsafe { queue.read_image(&self.image, sink.array(), self.download_wait) }
    }
}
