//! Map, touch every byte, unmap.

use cl3::ext::{CL_MAP_READ, cl_map_flags};

use super::transfer::*;
use crate::worker::cl::Mapping;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Map::new(case)?))
}

pub struct Map {
    pub buffer: CaseBuffer,
    write_access: cl_map_flags,
    download_wait: Wait,
    /// Between the start and the finish of a download.
    mapping: Option<Mapping>,
}

impl Map {
    pub fn new(case: &CaseContext) -> Result<Self> {
        let buffer = case.buffer(case.series.flag)?;
        Ok(Self { buffer, write_access: case.write_access(), download_wait: case.download_wait(), mapping: None })
    }

    pub fn upload_by(&self, queue: &Queue, write: impl FnOnce(&mut [u8])) -> Result<()> {
        queue.write_mapped(&self.buffer.mem, self.write_access, self.buffer.size, write)
    }

    pub fn finish_download_by(&mut self, queue: &Queue, read: impl FnOnce(&[u8])) -> Result<()> {
        let mapping = self.mapping.take().expect("the download has been started");
        // SAFETY: `start_download` mapped this buffer on this queue.
        unsafe { queue.read_and_unmap(&self.buffer.mem, mapping, read) }
    }
}

impl Transfer for Map {
    fn data(&self) -> Data<'_> {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        self.upload_by(queue, |memory| source.put(0, memory))
    }

    fn start_download(&mut self, queue: &Queue, _: &mut Sink) -> Result<()> {
        self.mapping = Some(queue.map(&self.buffer.mem, CL_MAP_READ, self.buffer.size, self.download_wait)?);
        Ok(())
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        self.finish_download_by(queue, |memory| sink.take(0, memory))
    }
}
