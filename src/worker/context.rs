//! What one case needs.

use std::rc::Rc;

use cl3::ext::{
    CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_READ_ONLY,
    CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, cl_map_flags, cl_mem_flags,
};

use super::{
    cl::{Image, Queue, Shape, Wait},
    device::OpenDevice,
    error::{Result, require_support},
    resources::{Buffer, Claimed, ObjectKey, Pinned, Pooled, flag_bits},
};
use crate::case::{Case, Flag, Job, Options, ProblemKind, Series};

pub type CaseBuffer = Pooled<ObjectKey, Buffer>;
pub type CaseImage = Pooled<ObjectKey, Claimed<Image>>;

pub struct CaseContext<'a> {
    pub device: &'a OpenDevice,
    pub queue: Rc<Queue>,
    pub series: Series,
    pub options: Options,
    pub size: usize,
}

impl<'a> CaseContext<'a> {
    pub fn new(device: &'a OpenDevice, Case { series, size }: Case) -> Result<Self> {
        for feature in series.needs() {
            require_support(feature.is_in(&device.description), &format!("the device lacks {feature}"))?;
        }
        // The factor leaves room for sums of sizes on a 32-bit board.
        if size.0 > (isize::MAX as u64).div_ceil(8) {
            return Err(ProblemKind::NoMemory.because("too large for this process's address space").into());
        }
        let options = series.variant.options();
        Ok(Self { device, queue: device.queue(0, options.queue)?, series, options, size: size.0 as usize })
    }

    /// A buffer of the case's size. Unless the variant wants a fresh one, earlier cases may have used it.
    pub fn buffer(&self, flag: Flag) -> Result<CaseBuffer> {
        let OpenDevice { context, resources, .. } = self.device;
        let key = ObjectKey { flags: flag_bits(flag) | self.access(), size: self.size };
        let create = || Buffer::new(context, resources, key.flags, key.size);
        if self.options.fresh || self.series.job == Job::CrossDevice {
            return create().map(Pooled::alone);
        }
        resources.pools.buffers.take(key, create)
    }

    pub fn image(&self, flag: Flag) -> Result<CaseImage> {
        let OpenDevice { description, context, resources, .. } = self.device;
        let shape = Shape::of(self.size)?;
        let fits = |(width, height)| shape.width <= width && shape.height <= height;
        require_support(description.largest_image.is_some_and(fits), "the device has no image of this size")?;
        let key = ObjectKey { flags: flag_bits(flag) | self.access(), size: self.size };
        resources.pools.images.take(key, || {
            let claims = resources.claim_object(key.size)?;
            Ok(Claimed::new(Image::new(context, key.flags, shape)?, claims))
        })
    }

    pub fn pinned(&self, size: usize) -> Result<Pinned> {
        Pinned::new(&self.device.context, &self.device.resources, self.queue.clone(), size)
    }

    /// How many transfers share one reading of the clock.
    pub fn in_flight(&self) -> usize {
        match self.series.job {
            // A small `memcpy` is too short for the clock.
            Job::Host => ((256 << 10) / self.size).clamp(1, 256),
            _ if self.options.overlapped => 4,
            _ => 1,
        }
    }

    /// How to map for writing.
    pub fn write_access(&self) -> cl_map_flags {
        if self.options.map_keeps { CL_MAP_WRITE } else { CL_MAP_WRITE_INVALIDATE_REGION }
    }

    /// A program blocks in its download, unless it has something else to start first.
    pub fn download_wait(&self) -> Wait {
        if self.options.non_blocking_read || self.series.job == Job::Duplex { Wait::Later } else { Wait::Now }
    }

    fn access(&self) -> cl_mem_flags {
        match self.series.job {
            Job::Upload if self.options.hinted => CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
            Job::Download if self.options.hinted => CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY,
            _ => CL_MEM_READ_WRITE,
        }
    }
}
