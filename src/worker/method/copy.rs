//! `clEnqueueCopyBuffer`. To and from the host, it copies between a mapped buffer and a plain one.

use super::{map::Map, transfer::*};
use crate::case::Flag;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Copy { mapped: Map::new(case)?, plain: case.buffer(Flag::None)? }))
}

pub fn device_copy<'a>(case: &'a CaseContext) -> Result<DeviceCopy<'a>> {
    Ok(Box::new(|queue, from, to, data| queue.copy(&from.mem, &to.mem, case.size).map(|()| data)))
}

struct Copy {
    mapped: Map,
    plain: CaseBuffer,
}

impl Transfer for Copy {
    fn data(&self) -> Data<'_> {
        self.plain.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        self.mapped.upload(queue, source)?;
        queue.copy(&self.mapped.buffer.mem, &self.plain.mem, self.plain.size)
    }

    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        queue.copy(&self.plain.mem, &self.mapped.buffer.mem, self.plain.size)?;
        self.mapped.start_download(queue, sink)
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        self.mapped.finish_download(queue, sink)
    }
}
