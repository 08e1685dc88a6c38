//! `clEnqueueWriteBuffer` and `clEnqueueReadBuffer`.

use super::route::*;

pub struct ReadWrite<'a> {
    pub buffer: Loan<'a, Buffer>,
    blocking: bool,
}

impl<'a> ReadWrite<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        Ok(Self { buffer: bench.buffer(bench.series.flag)?, blocking: bench.options.blocking_write })
    }
}

impl Route for ReadWrite<'_> {
    fn data(&self) -> Data {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        // SAFETY: the job finishes the queue before it touches the source again.
        unsafe { queue.write(&self.buffer.mem, source.array(), self.blocking) }
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        // SAFETY: the job finishes the queue before it touches the sink again.
        unsafe { queue.read(&self.buffer.mem, sink.array(), self.blocking) }
    }
}
