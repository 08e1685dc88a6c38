//! Typed wrappers of OpenCL. Each is safe, or `unsafe` with its contract.

mod buffer_commands;
pub mod counted;
mod error;
mod image;
mod import;
mod kernel;
mod mem;
mod queue;
mod raw;
mod svm;

pub use buffer_commands::Mapping;
pub use error::Call;
pub use image::{Image, ImageMapping, Shape};
pub use import::Importable;
pub use kernel::{Argument, Kernel, Program};
pub use mem::Mem;
pub use queue::{Event, Queue, Wait};
use raw::{call, checked, create, library};
pub use svm::Svm;
