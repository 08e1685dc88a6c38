//! Building `transfer.cl` for a kind of device, and launching its kernels.

use std::{
    ffi::c_void,
    ptr::{self, null, null_mut},
};

use cl3::ext::cl_mem;
use itertools::{Itertools, iproduct};
use opencl3::{context::Context, kernel::Kernel, program};
use strum::VariantArray;

use crate::{
    protocol::Reply,
    setup::DeviceKind,
    worker::cl::{Call, Mem, Queue, call},
};

/// Data as a kernel reaches it.
#[derive(Clone, Copy)]
pub struct Data {
    pub place: Place,
    pub size: usize,
}

#[derive(Clone, Copy)]
pub enum Place {
    Buffer(cl_mem),
    Image(cl_mem),
    Svm(*mut c_void),
}

#[derive(Clone, Copy, PartialEq, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Name {
    Touch,
    Produce,
    Forget,
    Verify,
    // Images have none from here on.
    Consume,
    Invert,
    Copy,
}

pub struct Program {
    /// In the order of `Name`.
    kernels: Vec<Kernel>,
    /// Words to a work-item.
    run: usize,
    /// Work-items to a group. It never varies, since some drivers compile anew for each size of group.
    group: usize,
}

impl Program {
    pub fn build(context: &Context, kind: DeviceKind, for_images: bool) -> Reply<Self> {
        // A CPU core is fastest in one long loop; a GPU when neighbouring work-items take neighbouring vectors.
        let (width, run, group) = if kind == DeviceKind::Cpu { (16, 16_384, 1) } else { (4, 4, 256) };
        let options = format!("-D WIDTH={width} -D RUN={run}{}", if for_images { " -D IMAGE" } else { "" });
        let mut program = program::Program::create_from_source(context, include_str!("transfer.cl"))
            .called("clCreateProgramWithSource")?;
        program.build(context.devices(), &options).called("clBuildProgram").map_err(|mut problem| {
            let log = program.get_build_log(context.default_device()).unwrap_or_default();
            problem.note += &format!("; the compiler said: {}", log.split_whitespace().take(60).join(" "));
            problem
        })?;

        let names = Name::VARIANTS.iter().take_while(|&&name| !(for_images && name == Name::Consume));
        let kernels: Vec<_> =
            names.map(|name| Kernel::create(&program, name.into())).try_collect().called("clCreateKernel")?;
        let limits = iproduct!(&kernels, context.devices()).map(|(kernel, &device)| kernel.get_work_group_size(device));
        let group = limits.into_iter().fold_ok(group, usize::min).called("clGetKernelWorkGroupInfo")?;
        Ok(Self { kernels, run, group })
    }

    pub fn enqueue(&self, queue: &Queue, name: Name, data: Data, value: [u32; 4], other: &Mem) -> Reply<()> {
        let kernel = &self.kernels[name as usize];
        match data.place {
            Place::Buffer(memory) | Place::Image(memory) => set(kernel, 0, &memory)?,
            Place::Svm(pointer) => call!(clSetKernelArgSVMPointer(kernel.get(), 0, pointer))?,
        }
        let words = data.size / 4;
        set(kernel, 1, &[words as u32, data.size as u32 % 4])?;
        set(kernel, 2, &value)?;
        set(kernel, 3, &other.get())?;
        let (items, group) = match name {
            Name::Touch | Name::Forget => (1, 1),
            _ => (words.div_ceil(self.run).max(1).next_multiple_of(self.group), self.group),
        };
        call!(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, null(), &items, &group, 0, null(), null_mut()))
    }
}

fn set<T>(kernel: &Kernel, index: u32, value: &T) -> Reply<()> {
    call!(clSetKernelArg(kernel.get(), index, size_of::<T>(), ptr::from_ref(value).cast()))
}
