//! `clEnqueueMapImage`, row by row at the pitch that the driver gives.

use cl3::ext::CL_MAP_READ;

use super::transfer::*;
use crate::worker::{cl::ImageMapping, context::CaseImage};

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(ImageMap { image: case.image(case.series.flag)?, case, mapping: None }))
}

struct ImageMap<'a> {
    image: CaseImage,
    case: &'a CaseContext<'a>,
    /// Between the start and the finish of a download.
    mapping: Option<ImageMapping>,
}

impl Transfer for ImageMap<'_> {
    fn data(&self) -> Data<'_> {
        Data::Image(&self.image)
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        let mapping = queue.map_image(&self.image, self.case.write_access(), Wait::Now)?;
        for (offset, row) in mapping.rows() {
            // SAFETY: a blocking map gives the host these rows until the unmap.
            source.put(offset, unsafe { &mut *row });
        }
        queue.unmap_image(&self.image, mapping)
    }

    fn start_download(&mut self, queue: &Queue, _: &mut Sink) -> Result<()> {
        self.mapping = Some(queue.map_image(&self.image, CL_MAP_READ, self.case.download_wait())?);
        Ok(())
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        let mapping = self.mapping.take().expect("the download has been started");
        queue.finish_pending()?;
        for (offset, row) in mapping.rows() {
            // SAFETY: the map has completed.
            sink.take(offset, unsafe { &*row });
        }
        queue.unmap_image(&self.image, mapping)
    }
}
