//! Shared virtual memory. Coarse-grained memory is mapped like a buffer; fine-grained memory needs no calls at all.

use cl3::ext::{CL_MAP_READ, CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER};

use super::transfer::*;
use crate::worker::{
    cl,
    device::OpenDevice,
    resources::{Claimed, ObjectKey, Pooled},
};

pub fn coarse<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Svm::new(case, true)?))
}

pub fn fine<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Svm::new(case, false)?))
}

struct Svm<'a> {
    memory: Pooled<ObjectKey, Claimed<cl::Svm>>,
    needs_map: bool,
    case: &'a CaseContext<'a>,
}

impl<'a> Svm<'a> {
    fn new(case: &'a CaseContext, needs_map: bool) -> Result<Self> {
        let (OpenDevice { context, resources, .. }, size) = (case.device, case.size);
        let flags = CL_MEM_READ_WRITE | if needs_map { 0 } else { CL_MEM_SVM_FINE_GRAIN_BUFFER };
        let memory = resources.pools.svm.take(ObjectKey { flags, size }, || {
            let claims = resources.claim_object(size)?;
            Ok(Claimed::new(cl::Svm::new(context.clone(), flags, size)?, claims))
        })?;
        Ok(Self { memory, needs_map, case })
    }

    fn unmap(&self, queue: &Queue) -> Result<()> {
        if self.needs_map { queue.unmap_svm(&self.memory) } else { Ok(()) }
    }
}

impl Transfer for Svm<'_> {
    fn data(&self) -> Data<'_> {
        Data::Svm(&self.memory)
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        if self.needs_map {
            queue.map_svm(&self.memory, self.case.write_access(), Wait::Now)?;
        }
        // SAFETY: no command uses the memory, and it is mapped if it has to be.
        source.put(0, unsafe { &mut *self.memory.as_ptr() });
        self.unmap(queue)
    }

    fn start_download(&mut self, queue: &Queue, _: &mut Sink) -> Result<()> {
        if self.needs_map { queue.map_svm(&self.memory, CL_MAP_READ, self.case.download_wait()) } else { Ok(()) }
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        queue.finish_pending()?;
        // SAFETY: no command uses the memory, and it is mapped if it has to be.
        sink.take(0, unsafe { &*self.memory.as_ptr() });
        self.unmap(queue)
    }
}
