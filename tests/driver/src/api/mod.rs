//! The entry points, and the table through which an ICD loader calls them.

mod buffer;
mod context;
mod image;
mod import;
mod kernel;
mod platform;
mod program;
mod queue;
mod svm;
mod transfer;

use std::mem::offset_of;
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_int;

use crate::memory::Memory;
use crate::objects::{Context, Handle, release, retain};
use crate::schedule::{Event, Queue};
use kernel::Kernel;
use program::Program;

macro_rules! counted {
    ($($kind:ty: $retain:ident $release:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $retain(object: Handle) -> cl_int {
            retain::<$kind>(stringify!($retain), object)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $release(object: Handle) -> cl_int {
            release::<$kind>(stringify!($release), object)
        }
    )*};
}

counted! {
    Context: clRetainContext clReleaseContext;
    Queue: clRetainCommandQueue clReleaseCommandQueue;
    Memory: clRetainMemObject clReleaseMemObject;
    Program: clRetainProgram clReleaseProgram;
    Kernel: clRetainKernel clReleaseKernel;
    Event: clRetainEvent clReleaseEvent;
}

macro_rules! dispatch {
    ($($module:ident: $($function:ident)*;)*) => {
        pub static DISPATCH: LazyLock<Vec<usize>> = LazyLock::new(|| {
            const WORD: usize = size_of::<usize>();
            let mut table = vec![missing as Handle as usize; size_of::<cl_icd_dispatch>() / WORD];
            $($(table[offset_of!(cl_icd_dispatch, $function) / WORD] =
                $module::$function as Handle as usize;)*)*
            table
        });
    };
}

dispatch! {
    buffer:
        clCreateBuffer clGetMemObjectInfo clEnqueueMapBuffer clEnqueueUnmapMemObject
        clEnqueueMigrateMemObjects clSetMemObjectDestructorCallback;
    context:
        clCreateContext clCreateContextFromType clGetContextInfo;
    image:
        clCreateImage clGetSupportedImageFormats clGetImageInfo clEnqueueReadImage
        clEnqueueWriteImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
        clEnqueueMapImage;
    kernel:
        clCreateKernel clSetKernelArg clSetKernelArgSVMPointer clGetKernelInfo
        clGetKernelWorkGroupInfo clEnqueueNDRangeKernel clEnqueueTask;
    platform:
        clGetPlatformIDs clGetDeviceIDs clGetPlatformInfo clGetDeviceInfo clRetainDevice
        clReleaseDevice clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform;
    program:
        clCreateProgramWithSource clBuildProgram clGetProgramInfo clGetProgramBuildInfo;
    queue:
        clCreateCommandQueue clCreateCommandQueueWithProperties clGetCommandQueueInfo clFlush
        clFinish clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList clWaitForEvents
        clGetEventInfo clGetEventProfilingInfo;
    svm:
        clSVMAlloc clSVMFree clEnqueueSVMMap clEnqueueSVMUnmap;
    transfer:
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueReadBufferRect
        clEnqueueWriteBufferRect clEnqueueCopyBufferRect clEnqueueFillBuffer;
    self:
        clRetainContext clReleaseContext
        clRetainCommandQueue clReleaseCommandQueue
        clRetainMemObject clReleaseMemObject
        clRetainProgram clReleaseProgram
        clRetainKernel clReleaseKernel
        clRetainEvent clReleaseEvent;
}

extern "C" fn missing() {
    panic!("test driver: this OpenCL function is not implemented");
}
