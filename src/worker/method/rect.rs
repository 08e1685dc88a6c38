//! `clEnqueueWriteBufferRect` and `clEnqueueReadBufferRect`, between a frame with padded rows and a packed buffer.

use std::ptr::{null, null_mut};

use cl3::ext::CL_NON_BLOCKING;

use super::{route::*, shape::Shape};
use crate::worker::{cl::call, require_support};

/// The array moves through its arena by whole rows.
const LONGEST_ROW: usize = 16 << 20;

pub struct Rect<'a> {
    buffer: Loan<'a, Buffer>,
    shape: Shape,
}

impl<'a> Rect<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        let shape = Shape::of(bench.size)?;
        require_support(shape.row_bytes() <= LONGEST_ROW, "the size makes no rectangle with rows of up to 16 MiB")?;
        Ok(Self { shape, buffer: bench.buffer(bench.series.flag)? })
    }
}

/// The two calls take the same arguments.
macro_rules! enqueue {
    ($function:ident, $rect:expr, $queue:expr, $frame:expr) => {{
        let Layout { row, pitch } = $rect.layout();
        let (origin, region) = ([0; 3], [row, $rect.shape.height, 1]);
        let (buffer, origin, region) = ($rect.buffer.mem.get(), origin.as_ptr(), region.as_ptr());
        call!($function(
            $queue.get(),
            buffer,
            CL_NON_BLOCKING,
            origin,
            origin,
            region,
            row,
            0,
            pitch,
            0,
            $frame.cast(),
            0,
            null(),
            null_mut()
        ))
    }};
}

impl Route for Rect<'_> {
    fn data(&self) -> Data {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        enqueue!(clEnqueueWriteBufferRect, self, queue, source.array().as_ptr())
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        enqueue!(clEnqueueReadBufferRect, self, queue, sink.array().as_mut_ptr())
    }

    /// Rows start on cache lines, and have at least one of padding.
    fn layout(&self) -> Layout {
        let row = self.shape.row_bytes();
        Layout { row, pitch: row.next_multiple_of(64) + 64 }
    }
}
