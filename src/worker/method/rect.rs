//! `clEnqueueWriteBufferRect` and `clEnqueueReadBufferRect`, between a frame with padded rows and a packed buffer.

use super::transfer::*;
use crate::worker::{cl::Shape, error::require_support};

/// The array moves through its arena by whole rows.
const LONGEST_ROW: usize = 16 << 20;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    let row = Shape::of(case.size)?.row_bytes();
    require_support(row <= LONGEST_ROW, "the size makes no rectangle with rows of up to 16 MiB")?;
    // Rows start on cache lines, and have at least one of padding.
    let layout = Layout { row, pitch: row.next_multiple_of(64) + 64 };
    Ok(Box::new(Rect { buffer: case.buffer(case.series.flag)?, layout, download_wait: case.download_wait() }))
}

struct Rect {
    buffer: CaseBuffer,
    layout: Layout,
    download_wait: Wait,
}

impl Transfer for Rect {
    fn data(&self) -> Data<'_> {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        // SAFETY: the caller leaves the source alone until the queue has finished.
        unsafe { queue.write_rect(&self.buffer.mem, source.array(), self.layout) }
    }

    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        // SAFETY: the caller leaves the sink alone until the download has finished.
        unsafe { queue.read_rect(&self.buffer.mem, sink.array(), self.layout, self.download_wait) }
    }

    fn layout(&self) -> Layout {
        self.layout
    }
}
