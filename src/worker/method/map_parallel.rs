//! `map`, with threads and streaming stores.

use super::route::*;

pub struct MapParallel<'a> {
    bench: &'a Bench<'a>,
    buffer: Loan<'a, Buffer>,
}

impl<'a> MapParallel<'a> {
    pub fn new(bench: &'a Bench) -> Reply<Self> {
        Ok(Self { bench, buffer: bench.buffer(bench.series.flag)? })
    }
}

impl Route for MapParallel<'_> {
    fn data(&self) -> Data {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        let Bench { stock, size, .. } = *self.bench;
        queue.write_mapped(&self.buffer.mem, self.bench.write_access(), size, |memory| {
            stock.crew.copy(source.array(), memory)
        })
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        let Bench { stock, size, .. } = *self.bench;
        queue.read_mapped(&self.buffer.mem, size, |memory| stock.crew.copy(memory, sink.array()))
    }
}
