//! `map`, with threads and streaming stores.

use super::{map::Map, transfer::*};
use crate::worker::memory::CopyThreads;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(MapParallel { map: Map::new(case)?, threads: &case.device.threads }))
}

struct MapParallel<'a> {
    map: Map,
    threads: &'a CopyThreads,
}

impl Transfer for MapParallel<'_> {
    fn data(&self) -> Data<'_> {
        self.map.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        self.map.upload_by(queue, |memory| self.threads.copy(source.array(), memory))
    }

    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        self.map.start_download(queue, sink)
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        self.map.finish_download_by(queue, |memory| self.threads.copy(memory, sink.array()))
    }
}
