//! `cl_arm_import_memory` on ordinary memory. The driver keeps the caches consistent.

use super::{
    import::{Imported, Kind},
    route::*,
};
use crate::worker::{
    memory::{Pages, page_size},
    require_support,
};

pub struct ImportHost<'a> {
    // Declared first, so that it is released before its pages are.
    imported: Imported,
    /// On loan, so that they outlast a kernel that an error has left in the queue.
    pages: Loan<'a, Pages>,
}

impl<'a> ImportHost<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        let length = bench.size.next_multiple_of(page_size());
        let mut pages =
            bench.stock.this_size.lend([length, 0, 0, 0], || Pages::new(&bench.stock.host_memory, length))?;
        // SAFETY: the pages outlive the import.
        Ok(Self { imported: unsafe { import(bench, &mut pages) }?, pages })
    }
}

impl Route for ImportHost<'_> {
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
    require_support(bench.stock.device.imports_host, "the device lacks cl_arm_import_memory_host")?;
    // SAFETY: the caller vouches for it.
    unsafe { Imported::new(bench, Kind::Host, memory.as_mut_ptr().cast(), memory.len()) }
}
