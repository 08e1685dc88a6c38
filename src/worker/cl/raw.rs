//! Direct calls into the library that opencl3 loaded. Its own enqueue wrappers always ask for an event, which a
//! hand-written loop would not pay for.

use cl3::{OpenClRuntime, error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE, types::cl_int};

use super::Call;
use crate::{
    case::ProblemKind,
    worker::error::{Error, Result},
};

/// # Safety
/// cl3 offers the library's functions as safe ones. Whoever calls one must keep to the OpenCL specification.
pub unsafe fn library() -> Result<&'static OpenClRuntime> {
    cl3::load_library().as_ref().map_err(|error| Error::new(ProblemKind::Failed, error.to_string()))
}

/// `result` is `None` where the library lacks the function.
pub fn checked<T>(name: &'static str, result: Option<(T, cl_int)>) -> Result<T> {
    match result {
        Some((value, 0)) => Ok(value),
        Some((_, code)) => Err(code).called(name),
        None => Err(DLOPEN_FUNCTION_NOT_AVAILABLE).called(name),
    }
}

/// Calls a function that returns its error code. Like `create!`, it needs an `unsafe` block.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let result = $crate::worker::cl::library()?.$function($($argument),*);
        $crate::worker::cl::checked(stringify!($function), result.map(|code| ((), code)))
    }};
}

/// Calls a function that returns a value, and its error code through a last argument, which is left out here.
macro_rules! create {
    ($function:ident($($argument:expr),*)) => {{
        let mut code = 0;
        let result = $crate::worker::cl::library()?.$function($($argument),*, &mut code);
        $crate::worker::cl::checked(stringify!($function), result.map(|value| (value, code)))
    }};
}

pub(super) use {call, create};
