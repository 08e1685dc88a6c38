//! Building `transfer.cl` for a kind of device, and launching its kernels.

use std::{cell::OnceCell, rc::Rc};

use itertools::Itertools;
use opencl3::context::Context;
use strum::VariantArray;

use crate::{
    setup::DeviceKind,
    worker::{
        cl::{self, Argument, Image, Kernel, Mem, Queue, Svm},
        error::Result,
    },
};

/// Data as a kernel reaches it.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    /// With the number of bytes in use, which it must have.
    Buffer(&'a Mem, usize),
    Image(&'a Image),
    Svm(&'a Svm),
}

impl Data<'_> {
    pub fn size(self) -> usize {
        match self {
            Self::Buffer(_, size) => size,
            Self::Image(image) => image.shape.bytes(),
            Self::Svm(svm) => svm.as_ptr().len(),
        }
    }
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

/// One build for each kind of data.
pub struct Programs {
    pub context: Rc<Context>,
    kind: DeviceKind,
    for_buffers: Program,
    // These are built when first needed, so that a driver that cannot do so loses only their cases.
    for_images: OnceCell<Result<Program>>,
    /// NVIDIA's driver refuses a kernel whose argument was once shared memory that has since been freed.
    for_svm: OnceCell<Result<Program>>,
}

impl Programs {
    pub fn new(context: Rc<Context>, kind: DeviceKind) -> Result<Self> {
        let for_buffers = Program::build(&context, kind, false)?;
        Ok(Self { context, kind, for_buffers, for_images: OnceCell::new(), for_svm: OnceCell::new() })
    }

    pub fn enqueue(&self, queue: &Queue, name: Name, data: Data, value: [u32; 4], other: &Mem) -> Result<()> {
        let build = |for_images| move || Program::build(&self.context, self.kind, for_images);
        let (program, memory) = match data {
            Data::Buffer(buffer, _) => (Ok(&self.for_buffers), Argument::Memory(buffer)),
            Data::Image(image) => (self.for_images.get_or_init(build(true)).as_ref(), Argument::Memory(&image.mem)),
            Data::Svm(svm) => (self.for_svm.get_or_init(build(false)).as_ref(), Argument::Svm(svm)),
        };
        let Program { kernels, run, group } = program.map_err(Clone::clone)?;
        let words = data.size() / 4;
        let extent = [words as u32, data.size() as u32 % 4];
        let (items, group) = match name {
            Name::Touch | Name::Forget => (1, 1),
            _ => (words.div_ceil(*run).max(1).next_multiple_of(*group), *group),
        };
        let arguments = [memory, Argument::Words(&extent), Argument::Words(&value), Argument::Memory(other)];
        // SAFETY: each kernel stays within `extent` of the data and of a copy's target, and within the witness buffer.
        unsafe { queue.launch(&kernels[name as usize], &arguments, items, group) }
    }
}

struct Program {
    /// In the order of `Name`.
    kernels: Vec<Kernel>,
    /// Words to a work-item.
    run: usize,
    /// Work-items to a group. It never varies, since some drivers compile anew for each size of group.
    group: usize,
}

impl Program {
    fn build(context: &Context, kind: DeviceKind, for_images: bool) -> Result<Self> {
        // A CPU core is fastest in one long loop; a GPU when neighbouring work-items take neighbouring vectors.
        let (width, run, group) = if kind == DeviceKind::Cpu { (16, 16_384, 1) } else { (4, 4, 256) };
        let options = format!("-D WIDTH={width} -D RUN={run}{}", if for_images { " -D IMAGE" } else { "" });
        let program = cl::Program::build(context, include_str!("transfer.cl"), &options)?;
        let names = Name::VARIANTS.iter().take_while(|&&name| !(for_images && name == Name::Consume));
        let kernels: Vec<_> = names.map(|name| program.kernel(name.into())).try_collect()?;
        let group = kernels.iter().map(|kernel| kernel.largest_group).fold(group, usize::min);
        Ok(Self { kernels, run, group })
    }
}
