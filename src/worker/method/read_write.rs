//! `clEnqueueWriteBuffer` and `clEnqueueReadBuffer`.

use super::transfer::*;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(ReadWrite {
        buffer: case.buffer(case.series.flag)?,
        upload_wait: if case.options.blocking_write { Wait::Now } else { Wait::Later },
        download_wait: case.download_wait(),
    }))
}

struct ReadWrite {
    buffer: CaseBuffer,
    upload_wait: Wait,
    download_wait: Wait,
}

impl Transfer for ReadWrite {
    fn data(&self) -> Data<'_> {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        // SAFETY: the caller leaves the source alone until the queue has finished.
        unsafe { queue.write(&self.buffer.mem, source.array(), self.upload_wait) }
    }

    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        // SAFETY: the caller leaves the sink alone until the download has finished.
        unsafe { queue.read(&self.buffer.mem, sink.array(), self.download_wait) }
    }
}
