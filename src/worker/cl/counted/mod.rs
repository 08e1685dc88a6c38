//! OpenCL objects for `check`, which tests retaining and releasing too.
//!
//! Each value owns one reference. `release` gives it up and reports the driver's answer; a value that is only dropped
//! keeps its object alive. Every command here has ended when its function returns.

mod context;
mod memory;
mod queue;

pub use context::{Context, callback_messages, clear_callback_messages};
pub use memory::{Buffer, Image};
pub use queue::{Event, Queue};

use crate::worker::error::Result;

/// An object whose references can be counted.
pub trait Counted: Sized {
    fn references(&self) -> Result<u32>;
    /// Gives a second reference.
    fn retain(&self) -> Result<Self>;
    fn release(self) -> Result<()>;
}
