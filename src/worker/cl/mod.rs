//! OpenCL objects and calls, with errors that name their cause.

mod error;

pub use error::Call;
