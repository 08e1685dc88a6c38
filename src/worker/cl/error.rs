//! From OpenCL's codes to errors that name their call.

use opencl3::error_codes::ClError;

use crate::worker::error::{DriverError, Error, Result};

/// The result of an OpenCL call.
pub trait Call<T> {
    /// Names the call, should it have failed.
    fn called(self, call: &'static str) -> Result<T>;
}

impl<T, E: Into<ClError>> Call<T> for std::result::Result<T, E> {
    fn called(self, call: &'static str) -> Result<T> {
        self.map_err(|error| DriverError { call, code: error.into().0, allocates: false }.into())
    }
}

/// Marks the result of a call that creates a memory object.
pub(super) fn allocation<T>(result: Result<T>) -> Result<T> {
    result.map_err(|mut error| {
        if let Error::Driver(error) = &mut error {
            error.allocates = true;
        }
        error
    })
}
