//! Programs and their kernels.

use std::ptr::{null, null_mut};

use itertools::Itertools;
use opencl3::{context::Context, device::Device};

use super::{Call, Mem, Queue, Svm, call};
use crate::{
    case::Problem,
    worker::{
        error::{Error, Result},
        keep_alive::while_compiling,
    },
};

pub struct Program<'a> {
    program: opencl3::program::Program,
    context: &'a Context,
}

impl<'a> Program<'a> {
    pub fn build(context: &'a Context, source: &str, options: &str) -> Result<Self> {
        let mut program =
            opencl3::program::Program::create_from_source(context, source).called("clCreateProgramWithSource")?;
        while_compiling(|| program.build(context.devices(), options)).called("clBuildProgram").map_err(|error| {
            let log = program.get_build_log(context.default_device()).unwrap_or_default();
            let Problem { kind, note } = error.into();
            Error::new(kind, format!("{note}; the compiler said: {}", log.split_whitespace().take(60).join(" ")))
        })?;
        Ok(Self { program, context })
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let kernel = opencl3::kernel::Kernel::create(&self.program, name).called("clCreateKernel")?;
        let mut largest_group = usize::MAX;
        for &device in self.context.devices() {
            let of_kernel = kernel.get_work_group_size(device).called("clGetKernelWorkGroupInfo")?;
            // Mesa lets a kernel on a T860 claim more than the device allows.
            let of_device = Device::new(device).max_work_item_sizes().called("clGetDeviceInfo")?;
            largest_group = of_device.into_iter().take(1).fold(largest_group.min(of_kernel), usize::min);
        }
        Ok(Kernel { kernel, largest_group })
    }
}

pub struct Kernel {
    kernel: opencl3::kernel::Kernel,
    /// In one dimension, on every device of the context.
    pub largest_group: usize,
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Memory(&'a Mem),
    Svm(&'a Svm),
    /// A `uint`, or a vector of them.
    Words(&'a [u32]),
}

impl Queue {
    /// Enqueues `items` work-items in one dimension, in groups of `group`.
    ///
    /// # Safety
    /// With these arguments, the kernel must stay within its memory.
    pub unsafe fn launch(&self, kernel: &Kernel, arguments: &[Argument], items: usize, group: usize) -> Result<()> {
        let kernel = kernel.kernel.get();
        for (index, argument) in (0..).zip(arguments) {
            match *argument {
                Argument::Memory(Mem(handle)) => {
                    // SAFETY: the driver copies this many bytes during the call.
                    unsafe {
                        call!(clSetKernelArg(kernel, index, size_of_val(handle), std::ptr::from_ref(handle).cast()))
                    }
                }
                // SAFETY: the memory is alive.
                Argument::Svm(svm) => unsafe { call!(clSetKernelArgSVMPointer(kernel, index, svm.as_ptr().cast())) },
                Argument::Words(words) => {
                    // SAFETY: the driver copies this many bytes during the call.
                    unsafe { call!(clSetKernelArg(kernel, index, size_of_val(words), words.as_ptr().cast())) }
                }
            }?;
        }
        self.is_pending.set(true);
        // SAFETY: the caller vouches for the kernel.
        unsafe { call!(clEnqueueNDRangeKernel(self.handle, kernel, 1, null(), &items, &group, 0, null(), null_mut())) }
    }
}
