//! Kernels, which PoCL runs directly on this driver's memory.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, Weak};

use opencl_sys::*;

use super::program::Program;
use super::svm;
use crate::bytes::{Damage, Place, transfer};
use crate::call::{Call, Outcome, forbid, list, require};
use crate::memory::{Access, Form, Memory};
use crate::objects::{Handle, Kind, Object, Shared, get};
use crate::pocl::{POCL, ask, check, created, pocl};
use crate::rules::{Effect, setting, strict};
use crate::schedule::Submission;

pub struct Kernel {
    name: String,
    real: usize,
    arguments: Mutex<BTreeMap<cl_uint, Argument<Weak<Object<Memory>>>>>,
}

enum Argument<M> {
    /// A size and, unless it is local memory, that many bytes.
    Value(usize, Vec<u8>),
    /// An object and an offset in it.
    Memory(M, usize),
}

/// A memory argument of an enqueued kernel.
struct Bound {
    memory: Shared<Memory>,
    /// Whether writing it is undefined. The kernel then gets a copy, so that its writes are lost.
    protected: bool,
}

impl Kind for Kernel {
    const INVALID: cl_int = CL_INVALID_KERNEL;
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // SAFETY: this is our one reference to it.
        unsafe { pocl!(clReleaseKernel(self.real as Handle)) };
    }
}

impl Kernel {
    fn set(&self, index: cl_uint, argument: Argument<Weak<Object<Memory>>>) {
        self.arguments.lock().unwrap().insert(index, argument);
    }

    /// The size of its largest memory argument, for rules that are limited by size.
    fn size(&self) -> usize {
        let size = |argument: &Argument<Weak<Object<Memory>>>| match argument {
            Argument::Memory(memory, _) => memory.upgrade().map(|memory| memory.size()),
            Argument::Value(..) => None,
        };
        self.arguments.lock().unwrap().values().filter_map(size).max().unwrap_or(0)
    }

    /// Takes the arguments as they are now, and checks that a kernel may use them.
    fn bind(&self) -> Outcome<Vec<(cl_uint, Argument<Bound>)>> {
        let mut bound = Vec::new();
        for (&index, argument) in self.arguments.lock().unwrap().iter() {
            let argument = match argument {
                Argument::Value(size, bytes) => Argument::Value(*size, bytes.clone()),
                Argument::Memory(memory, offset) => {
                    let memory = memory.upgrade().ok_or(CL_INVALID_KERNEL_ARGS)?;
                    memory.note_use()?;
                    let mapped = memory.is_mapped(Access::Write);
                    forbid(strict() && mapped, "a kernel on memory that is mapped for writing")?;
                    let read_only = memory.flags & CL_MEM_READ_ONLY != 0 || memory.is_mapped(Access::Read);
                    let protected = strict() && read_only;
                    Argument::Memory(Bound { memory, protected }, *offset)
                }
            };
            bound.push((index, argument));
        }
        Ok(bound)
    }
}

/// One of PoCL's objects over our memory, for the length of one launch.
struct Lent<'a> {
    real: Handle,
    memory: &'a Memory,
    _place: Place,
}

impl<'a> Lent<'a> {
    unsafe fn new(Bound { memory, protected }: &'a Bound, offset: usize) -> Outcome<Self> {
        if let Form::ImportedDmaBuf { buffer, consistent } = &memory.form {
            forbid(buffer.cpu_access() != 0, "a kernel on a dma-buf during a CPU access")?;
            if *consistent {
                buffer.clean_cache(Damage::default());
            }
        }
        let mut place = memory.device.clone();
        if *protected {
            place = Place::allocate(memory.size())?.pitched(0, 0, memory.extent);
            transfer(&memory.device, &place, memory.extent, Damage::default());
        }
        let (flags, pointer) = (CL_MEM_USE_HOST_PTR, place.pointer::<u8>().add(offset).cast());
        let real = created(|status| match &memory.form {
            Form::Image { format, pixel } => {
                let shape = cl_image_desc {
                    image_type: CL_MEM_OBJECT_IMAGE2D,
                    image_width: memory.extent[0] / pixel,
                    image_height: memory.extent[1],
                    image_row_pitch: place.row_pitch,
                    ..std::mem::zeroed()
                };
                pocl!(clCreateImage(POCL.context, flags, format, &shape, pointer, status))
            }
            _ => pocl!(clCreateBuffer(POCL.context, flags, memory.size() - offset, pointer, status)),
        })?;
        Ok(Self { real, memory, _place: place })
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        // SAFETY: this is our one reference to it.
        unsafe { pocl!(clReleaseMemObject(self.real)) };
        if let Form::ImportedDmaBuf { buffer, consistent: true } = &self.memory.form {
            buffer.invalidate_cache(Damage::default());
        }
    }
}

/// `range` is the global offset, the global size and the local size; those not given are empty.
unsafe fn launch(kernel: &Kernel, arguments: &[(cl_uint, Argument<Bound>)], range: &[Vec<usize>; 3]) -> Outcome {
    fn or_null<T>(items: &[T]) -> *const T {
        items.first().map_or(null(), |_| items.as_ptr())
    }
    let (real, mut lent) = (kernel.real as Handle, Vec::new());
    for (index, argument) in arguments {
        check(match argument {
            Argument::Value(size, bytes) => pocl!(clSetKernelArg(real, *index, *size, or_null(bytes).cast())),
            Argument::Memory(bound, offset) => {
                let memory = Lent::new(bound, *offset)?;
                let handle = memory.real;
                lent.push(memory);
                pocl!(clSetKernelArg(real, *index, size_of::<Handle>(), (&raw const handle).cast()))
            }
        })?;
    }
    let [offset, global, local] = range.each_ref().map(|sizes| or_null(sizes));
    let axes = range[1].len() as cl_uint;
    check(pocl!(clEnqueueNDRangeKernel(POCL.queue, real, axes, offset, global, local, 0, null(), null_mut())))?;
    check(pocl!(clFinish(POCL.queue)))
}

/// Has `launch` miss the cache maintenance of one line, in the middle of the largest argument, if it `is_stale`: the
/// kernel sees what the last kernel left there, and what it writes there is lost.
unsafe fn with_line(
    is_stale: bool,
    arguments: &[(cl_uint, Argument<Bound>)],
    launch: impl FnOnce() -> Outcome,
) -> Outcome {
    let memories = arguments.iter().filter_map(|(_, argument)| match argument {
        Argument::Memory(bound, _) => Some(&bound.memory),
        Argument::Value(..) => None,
    });
    let largest = memories.rev().max_by_key(|memory| memory.size());
    let Some(memory) = largest.filter(|_| setting(Effect::StaleLine).is_some()) else { return launch() };
    let (line, mut old) = (memory.device.middle_line(memory.extent), memory.line_after_kernel.lock().unwrap());
    let before = (*line).to_vec();
    if is_stale {
        old.resize(line.len(), 0);
        (*line).copy_from_slice(&old);
    }
    let outcome = launch();
    if is_stale {
        (*line).copy_from_slice(&before);
    }
    *old = (*line).to_vec();
    outcome
}

/// The most work-items along an axis of a group, where a rule sets that below what kernels report.
pub fn work_item_limit() -> Option<usize> {
    setting(Effect::WorkItems).map(|rule| rule.value())
}

fn enqueue<'a>(
    name: &'static str,
    submission: impl FnOnce(&Call) -> Outcome<Submission<'a>>,
    kernel: Handle,
    range: [Vec<usize>; 3],
) -> cl_int {
    let kernel = get::<Kernel>(kernel);
    let (detail, size) = kernel.as_ref().map_or(("", 0), |k| (&k.name, k.size()));
    Call::detailed(name, &[detail], size).status(|call| {
        let kernel = kernel?;
        let fits = work_item_limit().is_none_or(|limit| range[2].iter().all(|&items| items <= limit));
        require(fits, CL_INVALID_WORK_ITEM_SIZE)?;
        let (arguments, damage) = (kernel.bind()?, call.damage());
        submission(call)?.submit(CL_COMMAND_NDRANGE_KERNEL, move || {
            if damage.lose {
                return Ok(());
            }
            // SAFETY: the bound arguments keep their memory alive.
            unsafe { with_line(damage.stale_line, &arguments, || launch(&kernel, &arguments, &range)) }
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateKernel(program: Handle, name: *const c_char, status: Option<&mut cl_int>) -> Handle {
    Call::to("clCreateKernel").create(status, |_| {
        let program = get::<Program>(program)?.real();
        let kernel = Kernel {
            real: created(|status| pocl!(clCreateKernel(program, name, status)))? as usize,
            name: CStr::from_ptr(name).to_string_lossy().into(),
            arguments: Mutex::default(),
        };
        Ok(Object::new(kernel).publish())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clSetKernelArg(kernel: Handle, index: cl_uint, size: usize, value: *const u8) -> cl_int {
    Call::to("clSetKernelArg").status(|_| {
        let bytes = list(value, size);
        let handle = bytes.try_into().map_or(0, usize::from_ne_bytes);
        let argument = match get::<Memory>(handle as Handle) {
            Ok(memory) => Argument::Memory(Arc::downgrade(&memory), 0),
            Err(_) => Argument::Value(size, bytes.to_vec()),
        };
        get::<Kernel>(kernel).map(|kernel| kernel.set(index, argument))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clSetKernelArgSVMPointer(kernel: Handle, index: cl_uint, pointer: Handle) -> cl_int {
    Call::to("clSetKernelArgSVMPointer").status(|_| {
        let (memory, offset) = svm::find(pointer).or(Err(CL_INVALID_ARG_VALUE))?;
        let argument = Argument::Memory(Arc::downgrade(&memory), offset);
        get::<Kernel>(kernel).map(|kernel| kernel.set(index, argument))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelInfo(
    kernel: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetKernelInfo", parameter).answer((room, answer, size), |call| {
        let kernel = get::<Kernel>(kernel)?;
        match parameter {
            CL_KERNEL_REFERENCE_COUNT => Ok(kernel.reference_count(call)),
            CL_KERNEL_CONTEXT | CL_KERNEL_PROGRAM => Err(CL_INVALID_VALUE),
            _ => ask(|room, answer, size| pocl!(clGetKernelInfo(kernel.real as Handle, parameter, room, answer, size))),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelWorkGroupInfo(
    kernel: Handle,
    _device: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetKernelWorkGroupInfo", parameter).answer((room, answer, size), |_| {
        let real = get::<Kernel>(kernel)?.real as Handle;
        ask(|room, answer, size| pocl!(clGetKernelWorkGroupInfo(real, POCL.device, parameter, room, answer, size)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    axes: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    let submission = |call: &Call| Submission::new(call, queue, count, events, event);
    let range = [offset, global, local].map(|sizes| list(sizes, axes as usize).to_vec());
    enqueue("clEnqueueNDRangeKernel", submission, kernel, range)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueTask(
    queue: Handle,
    kernel: Handle,
    count: cl_uint,
    events: *const Handle,
    event: Option<&mut Handle>,
) -> cl_int {
    let submission = |call: &Call| Submission::new(call, queue, count, events, event);
    enqueue("clEnqueueTask", submission, kernel, [vec![], vec![1], vec![1]])
}
