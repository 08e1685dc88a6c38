//! `clEnqueueCopyBuffer`. To and from the host, it copies between a mapped buffer and a plain one.

use super::{map::Map, route::*};
use crate::case::Flag;

pub struct Copy<'a> {
    near: Map<'a>,
    far: Loan<'a, Buffer>,
}

impl<'a> Copy<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        Ok(Self { near: Map::new(bench)?, far: bench.buffer(Flag::None)? })
    }
}

impl Route for Copy<'_> {
    fn data(&self) -> Data {
        self.far.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        self.near.upload(queue, source)?;
        queue.copy(&self.near.buffer.mem, &self.far.mem, self.data().size)
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        queue.copy(&self.far.mem, &self.near.buffer.mem, self.data().size)?;
        self.near.download(queue, sink)
    }
}

pub fn mover<'a>(bench: &'a Bench) -> Mover<'a> {
    Box::new(|queue, from, to, data| queue.copy(&from.mem, &to.mem, bench.size).map(|()| data))
}
