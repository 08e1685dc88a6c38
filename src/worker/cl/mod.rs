//! OpenCL objects and calls, with errors that name their cause.

mod error;
mod mem;
mod queue;
mod raw;

pub use error::{Call, USE_LESS_MEMORY, is_short_of_memory};
pub use mem::Mem;
pub use queue::Queue;
pub(crate) use raw::{call, checked, create, library};
