//! Programs, which PoCL builds.

use std::ffi::c_char;
use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::call::{Call, value, values};
use crate::objects::{Context, Handle, Kind, Object, Shared, get, handles};
use crate::pocl::{POCL, ask, check, created, pocl};

pub struct Program {
    context: Shared<Context>,
    real: usize,
}

impl Program {
    pub fn real(&self) -> Handle {
        self.real as Handle
    }
}

impl Kind for Program {
    const INVALID: cl_int = CL_INVALID_PROGRAM;
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is our one reference to it.
        unsafe { pocl!(clReleaseProgram(self.real())) };
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateProgramWithSource(
    context: Handle,
    count: cl_uint,
    sources: *mut *const c_char,
    lengths: *const usize,
    status: Option<&mut cl_int>,
) -> Handle {
    Call::to("clCreateProgramWithSource").create(status, |_| {
        let context = get(context)?;
        let real =
            created(|status| pocl!(clCreateProgramWithSource(POCL.context, count, sources, lengths, status)))? as usize;
        Ok(Object::new(Program { context, real }).publish())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clBuildProgram(
    program: Handle,
    _count: cl_uint,
    _devices: *const Handle,
    options: *const c_char,
    done: Option<unsafe extern "C" fn(Handle, Handle)>,
    argument: Handle,
) -> cl_int {
    Call::to("clBuildProgram").status(|_| {
        let real = get::<Program>(program)?.real();
        let status = pocl!(clBuildProgram(real, 0, null(), options, None, null_mut()));
        if let Some(done) = done {
            done(program, argument);
        }
        check(status)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetProgramInfo(
    program: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetProgramInfo", parameter).answer((room, answer, size), |call| {
        let program = get::<Program>(program)?;
        Ok(match parameter {
            CL_PROGRAM_REFERENCE_COUNT => program.reference_count(call),
            CL_PROGRAM_CONTEXT => value(program.context.handle()),
            CL_PROGRAM_NUM_DEVICES => value(program.context.devices.len() as cl_uint),
            CL_PROGRAM_DEVICES => values(&handles(&program.context.devices)),
            CL_PROGRAM_BINARIES => return Err(CL_INVALID_VALUE),
            _ => ask(|room, answer, size| pocl!(clGetProgramInfo(program.real(), parameter, room, answer, size)))?,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetProgramBuildInfo(
    program: Handle,
    _device: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetProgramBuildInfo", parameter).answer((room, answer, size), |_| {
        let real = get::<Program>(program)?.real();
        ask(|room, answer, size| pocl!(clGetProgramBuildInfo(real, POCL.device, parameter, room, answer, size)))
    })
}
