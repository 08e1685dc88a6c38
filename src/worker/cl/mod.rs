//! OpenCL objects and calls, with errors that name their cause.

mod error;
mod mem;
mod queue;
mod raw;

pub use error::Call;
pub use mem::Mem;
pub use queue::Queue;
pub(crate) use raw::{call, checked, create, library};
