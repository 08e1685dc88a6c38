//! Ways to move data, a file for each. A method only moves: its job runs the clock, the kernels and the checks.

mod copy;
mod fill;
mod image_copy;
mod image_map;
mod image_read_write;
mod import;
mod kernel;
mod map;
mod map_parallel;
mod read_write;
mod rect;
mod staged;
mod svm;
mod transfer;
mod wrap;

use transfer::{CaseContext, Result};
pub use transfer::{DeviceCopy, Transfer};

use crate::case::{Method, ProblemKind};

type NewTransfer = for<'a> fn(&'a CaseContext) -> Result<Box<dyn Transfer + 'a>>;
type NewDeviceCopy = for<'a> fn(&'a CaseContext) -> Result<DeviceCopy<'a>>;

/// How a method moves data between host and device, and how on the device.
fn implementation(method: Method) -> (Option<NewTransfer>, Option<NewDeviceCopy>) {
    match method {
        Method::ReadWrite => (Some(read_write::transfer), None),
        Method::Map => (Some(map::transfer), None),
        Method::Copy => (Some(copy::transfer), Some(copy::device_copy)),
        Method::Create => (Some(wrap::in_a_buffer), None),
        Method::SvmCoarse => (Some(svm::coarse), None),
        Method::SvmFine => (Some(svm::fine), None),
        Method::ImportHost => (Some(import::host), None),
        Method::ImportDmaBuf => (Some(import::dma_buf), None),
        Method::ImportHardwareBuffer => (Some(import::hardware_buffer), None),
        Method::MapParallel => (Some(map_parallel::transfer), None),
        Method::Staged => (Some(staged::transfer), None),
        Method::Kernel => (None, Some(kernel::device_copy)),
        Method::Fill => (None, Some(fill::device_copy)),
        Method::Rect => (Some(rect::transfer), None),
        Method::ImageReadWrite => (Some(image_read_write::transfer), None),
        Method::ImageMap => (Some(image_map::transfer), None),
        Method::ImageCopy => (Some(image_copy::transfer), Some(image_copy::device_copy)),
        Method::Memcpy | Method::MemcpyParallel | Method::Wake => (None, None),
    }
}

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    implementation(case.series.method).0.map_or_else(not_this_job, |new| new(case))
}

pub fn device_copy<'a>(case: &'a CaseContext) -> Result<DeviceCopy<'a>> {
    implementation(case.series.method).1.map_or_else(not_this_job, |new| new(case))
}

fn not_this_job<T>() -> Result<T> {
    Err(ProblemKind::Unsupported.because("this method does not do this job").into())
}
