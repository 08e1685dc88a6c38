//! `cl_arm_import_memory` on ordinary memory. The driver keeps the caches consistent.

use super::{
    import::{Imported, Kind},
    route::*,
};
use crate::worker::{
    bench::require,
    memory::{Pages, page_size},
};

pub struct ImportHost {
    // Declared first, so that it is released before its pages are.
    imported: Imported,
    pages: Pages,
}

impl ImportHost {
    pub fn new(bench: &Bench) -> Reply<Self> {
        let mut pages = Pages::new(&bench.stock.host_memory, bench.size.next_multiple_of(page_size()))?;
        // SAFETY: the pages outlive the import.
        Ok(Self { imported: unsafe { import(bench, &mut pages) }?, pages })
    }
}

impl Route for ImportHost {
    fn data(&self) -> Data {
        self.imported.held()
    }

    fn upload(&mut self, _: &Queue, source: &mut Source) -> Reply<()> {
        let size = self.data().size;
        source.put(0, &mut self.pages[..size]);
        Ok(())
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        queue.finish()?;
        sink.take(0, &self.pages[..self.data().size]);
        Ok(())
    }
}

/// Imports the caller's own array.
pub fn hand_over(bench: &Bench, source: &mut Source) -> Reply<Imported> {
    // SAFETY: the job releases the import before it touches the source again.
    unsafe { import(bench, source.array()) }
}

/// # Safety
/// `memory` must outlive the result.
unsafe fn import(bench: &Bench, memory: &mut [u8]) -> Reply<Imported> {
    require(bench.stock.device.imports_host, "the device lacks cl_arm_import_memory_host")?;
    // SAFETY: the caller vouches for it.
    unsafe { Imported::new(bench, Kind::Host, memory.as_mut_ptr().cast(), memory.len()) }
}
