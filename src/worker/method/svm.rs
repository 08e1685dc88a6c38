//! Shared virtual memory. Coarse-grained memory is mapped like a buffer; fine-grained memory needs no calls at all.

use std::{
    ffi::c_void,
    ptr::{null, null_mut},
    rc::Rc,
    slice,
};

use cl3::ext::{CL_BLOCKING, CL_MAP_READ, CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER, cl_map_flags};
use opencl3::context::Context;

use super::route::*;
use crate::{
    case::Method,
    worker::{
        cl::{USE_LESS_MEMORY, call},
        kernels::Place,
        memory::Claim,
        require_support,
    },
};

struct Allocation {
    pointer: *mut c_void,
    context: Rc<Context>,
    _claims: [Claim; 2],
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the pointer is this context's, and no command uses it any more.
        let _ = unsafe { cl3::memory::svm_free(self.context.get(), self.pointer) };
    }
}

pub struct Svm<'a> {
    memory: Loan<'a, Allocation>,
    size: usize,
    fine: bool,
    write_access: cl_map_flags,
}

impl<'a> Svm<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        let fine = bench.series.method == Method::SvmFine;
        let flags = if fine {
            require_support(bench.stock.device.svm_fine, "the device has no fine-grained shared virtual memory")?;
            CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER
        } else {
            require_support(bench.stock.device.svm_coarse, "the device has no shared virtual memory")?;
            CL_MEM_READ_WRITE
        };
        let memory = bench.stock.this_size.lend([fine.into(), 0, 0, 0], || {
            let (_claims, context) = (bench.stock.claim(bench.size)?, bench.station.context.clone());
            // SAFETY: the flags are valid, and an alignment of 0 asks for that of the largest type.
            let pointer = unsafe { cl3::memory::svm_alloc(context.get(), flags, bench.size, 0) };
            // The call has no error code: cl3 makes one up.
            let refusal = format!("clSVMAlloc returned NULL; {USE_LESS_MEMORY}");
            let pointer = pointer.map_err(|_| ProblemKind::Failed.because(refusal))?;
            Ok(Allocation { pointer, context, _claims })
        })?;
        Ok(Self { memory, size: bench.size, fine, write_access: bench.write_access() })
    }

    /// Gives the memory to the host once earlier commands are done with it, and then back to the device.
    fn visit(&self, queue: &Queue, access: cl_map_flags, visit: impl FnOnce(*mut u8)) -> Reply<()> {
        let pointer = self.memory.pointer;
        if !self.fine {
            call!(clEnqueueSVMMap(queue.get(), CL_BLOCKING, access, pointer, self.size, 0, null(), null_mut()))?;
            visit(pointer.cast());
            return call!(clEnqueueSVMUnmap(queue.get(), pointer, 0, null(), null_mut()));
        }
        // An upload starts on an idle queue.
        if access == CL_MAP_READ {
            queue.finish()?;
        }
        visit(pointer.cast());
        Ok(())
    }
}

impl Route for Svm<'_> {
    fn data(&self) -> Data {
        Data { place: Place::Svm(self.memory.pointer), size: self.size }
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        self.visit(queue, self.write_access, |memory| {
            // SAFETY: the host may write the whole allocation during the visit.
            source.put(0, unsafe { slice::from_raw_parts_mut(memory, self.size) })
        })
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        // SAFETY: the host may read the whole allocation during the visit.
        self.visit(queue, CL_MAP_READ, |memory| sink.take(0, unsafe { slice::from_raw_parts(memory, self.size) }))
    }
}
