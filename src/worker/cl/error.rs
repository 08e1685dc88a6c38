//! Driver errors in words: the call, the error's name and a remedy.

use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError,
    DLOPEN_FUNCTION_NOT_AVAILABLE,
};

use crate::{
    case::{Problem, ProblemKind},
    protocol::Reply,
};

pub const USE_LESS_MEMORY: &str =
    "try smaller --sizes or a lower --max-memory, and close other programs that use the device";
const CHECK_THE_HOST: &str = "check that memory is free, that the GPU's kernel driver matches the library, \
    and that you have permission to open the device (the `video` or `render` group)";

/// Whether it is a driver's error that freeing memory may cure.
pub fn is_short_of_memory(problem: &Problem) -> bool {
    [USE_LESS_MEMORY, CHECK_THE_HOST].iter().any(|remedy| problem.note.ends_with(remedy))
}

/// The result of an OpenCL call.
pub trait Call<T> {
    /// Names the call, should it have failed.
    fn called(self, name: &str) -> Reply<T>;
}

impl<T, E: Into<ClError>> Call<T> for Result<T, E> {
    fn called(self, name: &str) -> Reply<T> {
        self.map_err(|error| {
            let error = error.into();
            let remedy = match error.0 {
                CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES => USE_LESS_MEMORY,
                CL_OUT_OF_HOST_MEMORY | CL_DEVICE_NOT_AVAILABLE => CHECK_THE_HOST,
                DLOPEN_FUNCTION_NOT_AVAILABLE => {
                    "the OpenCL library lacks this function: install a newer loader or driver"
                }
                _ => "run `clbandwidth check`, and look in the kernel's log (dmesg)",
            };
            ProblemKind::Failed.because(format!("{name} returned {error} ({}); {remedy}", error.0))
        })
    }
}
