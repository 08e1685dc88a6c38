//! `cl_arm_import_memory`: the host and the kernels use the same memory, which is imported once.

use super::{transfer::*, wrap};
use crate::worker::{
    cl::Mem,
    resources::{Access, DmaBuf, HardwareBuffer, Pooled, SharedMemory},
};

/// With `fresh`, the caller's own array is imported for each upload.
pub fn host<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    if case.options.fresh {
        return wrap::in_an_import(case);
    }
    import(case, case.device.resources.array(case.size)?)
}

/// With `fresh`, only the import is new: a camera reuses its frames.
pub fn dma_buf<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    let resources = &case.device.resources;
    import(case, resources.pools.dma_bufs.take(case.size, || DmaBuf::new(resources, case.size))?)
}

pub fn hardware_buffer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    let resources = &case.device.resources;
    import(case, resources.pools.hardware_buffers.take(case.size, || HardwareBuffer::new(resources, case.size))?)
}

fn import<M: SharedMemory + 'static>(case: &CaseContext, mut memory: Pooled<usize, M>) -> Result<Box<dyn Transfer>> {
    // SAFETY: the memory outlives the import. Its pool keeps it for a kernel that an error has left in the queue.
    let imported = unsafe { Mem::import(&case.device.context, memory.importable()) }?;
    Ok(Box::new(Import { buffer: Buffer::imported(imported, case.size), memory }))
}

struct Import<M> {
    // Declared first, so that it is released before its memory is.
    buffer: Buffer,
    memory: Pooled<usize, M>,
}

impl<M: SharedMemory> Transfer for Import<M> {
    fn data(&self) -> Data<'_> {
        self.buffer.data()
    }

    fn upload(&mut self, _: &Queue, source: &mut Source) -> Result<()> {
        self.memory.visit(Access::Write, |memory| source.put(0, memory))
    }

    fn start_download(&mut self, _: &Queue, _: &mut Sink) -> Result<()> {
        Ok(())
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        queue.finish_pending()?;
        self.memory.visit(Access::Read, |memory| sink.take(0, memory))
    }
}
