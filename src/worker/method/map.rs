//! Map, touch every byte, unmap.

use cl3::ext::cl_map_flags;

use super::route::*;

pub struct Map<'a> {
    pub buffer: Loan<'a, Buffer>,
    write_access: cl_map_flags,
}

impl<'a> Map<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        Ok(Self { buffer: bench.buffer(bench.series.flag)?, write_access: bench.write_access() })
    }
}

impl Route for Map<'_> {
    fn data(&self) -> Data {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        queue.write_mapped(&self.buffer.mem, self.write_access, self.data().size, |memory| source.put(0, memory))
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        queue.read_mapped(&self.buffer.mem, self.data().size, |memory| sink.take(0, memory))
    }
}
