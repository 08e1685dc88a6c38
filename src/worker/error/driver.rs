//! A driver's error: the call and its code.

use std::fmt;

use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError,
    DLOPEN_FUNCTION_NOT_AVAILABLE,
};

#[derive(Clone, Copy, Debug)]
pub struct DriverError {
    pub call: &'static str,
    pub code: i32,
    /// Whether the call creates a memory object.
    pub allocates: bool,
}

impl DriverError {
    /// Whether the driver would not give memory to an object. It may put that off until the object's first use.
    pub fn is_refused_allocation(self, at_first_use: bool) -> bool {
        match self.code {
            CL_MEM_OBJECT_ALLOCATION_FAILURE => self.allocates || at_first_use,
            CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY => self.allocates,
            _ => false,
        }
    }

    fn remedy(self) -> &'static str {
        match self.code {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES if self.is_refused_allocation(true) => {
                "try smaller --sizes or a lower --max-memory, and close other programs that use the device"
            }
            CL_OUT_OF_RESOURCES => {
                "look for a GPU fault in the kernel's log (dmesg); if memory ran out, try smaller --sizes"
            }
            CL_OUT_OF_HOST_MEMORY | CL_DEVICE_NOT_AVAILABLE => {
                "check that memory is free, that the GPU's kernel driver matches the library, \
                 and that you have permission to open the device (the `video` or `render` group)"
            }
            DLOPEN_FUNCTION_NOT_AVAILABLE => "the OpenCL library lacks this function: install a newer loader or driver",
            _ => "run `clbandwidth check`, and look in the kernel's log (dmesg)",
        }
    }
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} returned {} ({}); {}", self.call, ClError(self.code), self.code, self.remedy())
    }
}
