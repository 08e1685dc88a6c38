//! The test driver is as strict as docs/contributing.md says, so that passing on it means something.

use std::{
    ffi::c_void,
    mem::transmute,
    ptr::{null, null_mut},
};

use opencl_sys::{cl_icd::cl_icd_dispatch, *};

use crate::support::{Scratch, eventually};

/// A copy of the driver loaded into this process, with a context and a queue.
struct Driver {
    library: libloading::Library,
    table: &'static cl_icd_dispatch,
    device: cl_device_id,
    context: cl_context,
    queue: cl_command_queue,
}

macro_rules! cl {
    ($driver:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: the tests pass live objects and memory that is large enough, and break only rules that the driver checks.
        unsafe { $driver.table.$function.unwrap()($($argument),*) }
    };
}

#[repr(align(4096))]
struct Page([u8; 4096]);

impl Page {
    fn pointer(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }
}

impl Driver {
    fn load(rules: &str) -> Self {
        type Platforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
        let (folder, mut platform, mut device) = (Scratch::new(), null_mut(), null_mut());
        // SAFETY: the library is never unloaded, and a platform starts with its dispatch table.
        let (table, library) = unsafe {
            let library = libloading::Library::new(folder.install_driver("libmali.so", rules)).unwrap();
            library.get::<Platforms>("clGetPlatformIDs").unwrap()(1, &mut platform, null_mut());
            (*platform.cast(), library)
        };
        let mut driver = Self { library, table, device, context: null_mut(), queue: null_mut() };
        cl!(driver, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
        driver.context = cl!(driver, clCreateContext(null(), 1, &device, None, null_mut(), null_mut()));
        driver.device = device;
        driver.queue = driver.new_queue();
        driver
    }

    fn new_queue(&self) -> cl_command_queue {
        cl!(self, clCreateCommandQueue(self.context, self.device, 0, null_mut()))
    }

    /// A kernel that takes the buffer and does nothing.
    fn kernel(&self, buffer: cl_mem) -> cl_kernel {
        let mut source = c"kernel void nothing(global int *data) {}".as_ptr();
        let program = cl!(self, clCreateProgramWithSource(self.context, 1, &mut source, null(), null_mut()));
        cl!(self, clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = cl!(self, clCreateKernel(program, c"nothing".as_ptr(), null_mut()));
        cl!(self, clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast()));
        kernel
    }

    fn marker(&self, queue: cl_command_queue, after: &[cl_event]) -> cl_event {
        let (first, mut event) = (after.first().map_or(null(), |_| after.as_ptr()), null_mut());
        cl!(self, clEnqueueMarkerWithWaitList(queue, after.len() as cl_uint, first, &mut event));
        event
    }

    fn status(&self, event: cl_event) -> cl_int {
        let mut status: cl_int = 0;
        cl!(self, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, (&raw mut status).cast(), null_mut()));
        status
    }

    fn buffer(&self, flags: cl_mem_flags, host: *mut c_void) -> cl_mem {
        cl!(self, clCreateBuffer(self.context, flags, 4096, host, null_mut()))
    }

    fn read(&self, buffer: cl_mem, blocking: cl_bool, to: &mut Page) -> cl_int {
        cl!(self, clEnqueueReadBuffer(self.queue, buffer, blocking, 0, 4096, to.pointer(), 0, null(), null_mut()))
    }

    fn map(&self, buffer: cl_mem, flags: cl_map_flags) -> *mut c_void {
        cl!(self, clEnqueueMapBuffer(self.queue, buffer, CL_TRUE, flags, 0, 4096, 0, null(), null_mut(), null_mut()))
    }

    fn import(&self, properties: &[isize], memory: *mut c_void, size: usize) -> Result<cl_mem, cl_int> {
        type Import = unsafe extern "C" fn(cl_context, u64, *const isize, *mut c_void, usize, &mut cl_int) -> cl_mem;
        let function = cl!(self, clGetExtensionFunctionAddressForPlatform(null_mut(), c"clImportMemoryARM".as_ptr()));
        let (properties, mut status) = ([properties, &[0]].concat(), 0);
        // SAFETY: this is the signature in Arm's specification, and the driver checks the memory.
        let buffer = unsafe {
            transmute::<*mut c_void, Import>(function)(self.context, 0, properties.as_ptr(), memory, size, &mut status)
        };
        if status == CL_SUCCESS { Ok(buffer) } else { Err(status) }
    }
}

#[test]
fn a_strict_read_has_no_data_before_the_wait() {
    let (driver, mut page) = (Driver::load("strict"), Page([0; 4096]));
    let buffer = driver.buffer(CL_MEM_COPY_HOST_PTR, Page([7; 4096]).pointer());
    assert_eq!((driver.read(buffer, CL_FALSE, &mut page), page.0[0]), (CL_SUCCESS, 0));
    assert_eq!((cl!(driver, clFinish(driver.queue)), page.0[0]), (CL_SUCCESS, 7));
}

#[test]
fn strict_memory_meets_the_hosts_only_through_a_map() {
    let (driver, mut backing, mut page) = (Driver::load("strict"), Page([7; 4096]), Page([0; 4096]));
    let buffer = driver.buffer(CL_MEM_USE_HOST_PTR, backing.pointer());
    backing.0[0] = 8;
    assert_eq!((driver.read(buffer, CL_TRUE, &mut page), page.0[0]), (CL_SUCCESS, 7));
    let mapped = driver.map(buffer, CL_MAP_WRITE_INVALIDATE_REGION);
    assert_eq!((mapped, backing.0[1]), (backing.pointer(), 0xDB));
    // SAFETY: the page is mapped for writing.
    unsafe { mapped.cast::<u8>().write(9) };
    cl!(driver, clEnqueueUnmapMemObject(driver.queue, buffer, mapped, 0, null(), null_mut()));
    assert_eq!((driver.read(buffer, CL_TRUE, &mut page), page.0[0]), (CL_SUCCESS, 9));
}

#[test]
fn strict_mode_refuses_what_the_specification_forbids() {
    let (driver, mut page) = (Driver::load("strict"), Page([0; 4096]));
    let buffer = driver.buffer(CL_MEM_USE_HOST_PTR, page.pointer());
    assert!(driver.buffer(CL_MEM_USE_HOST_PTR, page.pointer()).is_null());
    assert!(driver.map(driver.buffer(CL_MEM_HOST_WRITE_ONLY, null_mut()), CL_MAP_READ).is_null());

    let kernel = driver.kernel(buffer);
    let mut uses = || {
        let launched = cl!(driver, clEnqueueTask(driver.queue, kernel, 0, null(), null_mut()));
        [launched, driver.read(buffer, CL_TRUE, &mut page)]
    };
    assert_eq!(uses(), [CL_SUCCESS; 2]);
    driver.map(buffer, CL_MAP_WRITE);
    assert_eq!(uses(), [CL_INVALID_OPERATION; 2]);
}

#[test]
fn imports_are_refused_as_arms_specification_says() {
    for (version, read) in [("1.0.0", CL_INVALID_OPERATION), ("1.1.0", CL_SUCCESS)] {
        let (driver, mut page) = (Driver::load(&format!("import={version}")), Page([0; 4096]));
        let memory = page.pointer();
        assert_eq!(driver.import(&[], null_mut(), 4096), Err(CL_INVALID_VALUE));
        assert_eq!(driver.import(&[], memory, 0), Err(CL_INVALID_BUFFER_SIZE));
        assert_eq!(driver.import(&[CL_IMPORT_TYPE_ARM, 1], memory, 4096), Err(CL_INVALID_PROPERTY));
        assert_eq!(driver.import(&[], memory.wrapping_add(4), 64), Err(CL_INVALID_OPERATION));
        assert_eq!(driver.import(&[], std::ptr::without_provenance_mut(4096), 4096), Err(CL_INVALID_OPERATION));
        assert_eq!(driver.import(&[], memory, 1000), Err(CL_INVALID_OPERATION));
        let buffer = driver.import(&[], memory, 4096).unwrap();
        assert_eq!(driver.import(&[], memory.wrapping_add(64), 64), Err(CL_INVALID_OPERATION));
        assert_eq!(driver.read(buffer, CL_TRUE, &mut Page([0; 4096])), read);
    }
}

#[test]
fn a_stale_line_keeps_64_old_bytes_in_the_middle() {
    let (driver, mut page) = (Driver::load("stale-line in=clEnqueueReadBuffer+blocking"), Page([0; 4096]));
    let buffer = driver.buffer(CL_MEM_COPY_HOST_PTR, Page([7; 4096]).pointer());
    driver.read(buffer, CL_TRUE, &mut page);
    assert!((0..4096).filter(|&at| page.0[at] != 7).eq(2048..2112));
    driver.read(buffer, CL_FALSE, &mut page);
    assert_eq!(page.0, [7; 4096]);
}

#[test]
fn a_full_device_refuses_a_buffer_at_its_creation_or_its_first_use() {
    let early = Driver::load("capacity=4096");
    assert_eq!([(); 2].map(|()| early.buffer(0, null_mut()).is_null()), [false, true]);

    let (late, mut page) = (Driver::load("capacity=4096; allocate-late"), Page([0; 4096]));
    let [first, second] = [(); 2].map(|()| late.buffer(0, null_mut()));
    assert_eq!(late.read(first, CL_TRUE, &mut page), CL_SUCCESS);
    assert_eq!(late.read(second, CL_TRUE, &mut page), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    cl!(late, clReleaseMemObject(first));
    assert_eq!(late.read(second, CL_TRUE, &mut page), CL_SUCCESS);
}

#[test]
fn another_queue_goes_on_during_a_kernel_only_on_a_device_that_overlaps() {
    for (engines, expected) in [("overlap", CL_COMPLETE), ("serial", CL_SUBMITTED)] {
        let driver = Driver::load(&format!("background={engines}; busy=86400 in=nothing"));
        let (kernel, mut launch) = (driver.kernel(driver.buffer(0, null_mut())), null_mut());
        cl!(driver, clEnqueueTask(driver.queue, kernel, 0, null(), &mut launch));
        eventually("the kernel runs", || driver.status(launch) == CL_RUNNING);

        let behind = [driver.marker(driver.queue, &[]), driver.marker(driver.new_queue(), &[launch])];
        let beside = driver.marker(driver.new_queue(), &[]);
        std::thread::sleep(std::time::Duration::from_millis(50));
        eventually("the marker is as far as it can get", || driver.status(beside) == expected);
        assert_eq!(behind.map(|event| driver.status(event)), [CL_SUBMITTED; 2]);
    }
}

#[test]
fn a_strict_device_in_the_background_starts_at_a_flush() {
    let driver = Driver::load("strict; background=overlap");
    let marker = driver.marker(driver.queue, &[]);
    assert_eq!(driver.status(marker), CL_QUEUED);
    cl!(driver, clFlush(driver.queue));
    eventually("the marker completes", || driver.status(marker) == CL_COMPLETE);
}

#[test]
fn an_uncached_mapping_charges_a_narrow_loop_and_not_memcpy() {
    const SIZE: usize = 64 << 10;
    let driver = Driver::load("uncached=10000");
    let charge = 10e-6 * (SIZE / 4) as f64;
    let buffer = cl!(driver, clCreateBuffer(driver.context, 0, SIZE, null_mut(), null_mut()));
    let cpu_seconds_of = |walk: fn(&[u32])| {
        let now = || {
            let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
            time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
        };
        let (queue, none) = (driver.queue, null_mut());
        let mapped =
            cl!(driver, clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, SIZE, 0, null(), none, null_mut()));
        let start = now();
        // SAFETY: these bytes are mapped.
        walk(unsafe { std::slice::from_raw_parts(mapped.cast(), SIZE / 4) });
        let spent = now() - start;
        cl!(driver, clEnqueueUnmapMemObject(queue, buffer, mapped, 0, null(), none));
        spent
    };
    // SAFETY: a reference can be read.
    let narrow_loop = |words: &[u32]| words.iter().for_each(|word| _ = unsafe { std::ptr::read_volatile(word) });
    assert!(cpu_seconds_of(narrow_loop) >= charge);
    assert!(cpu_seconds_of(|words| drop(std::hint::black_box(words.to_vec()))) < charge / 2.0);
}

#[test]
fn a_hardware_buffer_meets_the_device_only_through_a_lock() {
    type Allocate = unsafe extern "C" fn(&[u32; 10], &mut *mut c_void) -> i32;
    type Lock = unsafe extern "C" fn(*mut c_void, u64, i32, *const c_void, &mut *mut u8) -> i32;
    type Unlock = unsafe extern "C" fn(*mut c_void, *mut i32) -> i32;
    let (cpu_read, cpu_write, gpu_data) = (0x3, 0x30, 1 << 24);
    let (driver, mut page) = (Driver::load("import=1.1.0; android"), Page([0; 4096]));
    let (mut handle, mut address) = (null_mut(), null_mut());
    let kind = [CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM];
    // SAFETY: these are the signatures in Android's header, and the buffer is written while it is locked.
    unsafe {
        let allocate = driver.library.get::<Allocate>("AHardwareBuffer_allocate").unwrap();
        let lock = driver.library.get::<Lock>("AHardwareBuffer_lock").unwrap();
        let unlock = driver.library.get::<Unlock>("AHardwareBuffer_unlock").unwrap();
        #[repr(align(8))]
        struct Description([u32; 10]);
        let blob = |height, usage| Description([4096, height, 1, 0x21, usage, 0, 0, 0, 0, 0]);
        assert_ne!(allocate(&blob(2, gpu_data).0, &mut handle), 0);
        assert_eq!(allocate(&blob(1, cpu_write).0, &mut handle), 0);
        assert_eq!(driver.import(&kind, handle, usize::MAX), Err(CL_INVALID_OPERATION));
        assert_eq!(allocate(&blob(1, cpu_write | gpu_data).0, &mut handle), 0);
        assert_eq!(driver.import(&kind, handle, 4097), Err(CL_INVALID_BUFFER_SIZE));
        let buffer = driver.import(&kind, handle, usize::MAX).unwrap();

        assert_ne!(unlock(handle, null_mut()), 0);
        assert_ne!(lock(handle, cpu_read, -1, null(), &mut address), 0);
        assert_eq!(lock(handle, cpu_write.into(), -1, null(), &mut address), 0);
        address.write(9);
        assert_eq!((driver.read(buffer, CL_TRUE, &mut page), page.0[0]), (CL_SUCCESS, 0));
        assert_eq!(unlock(handle, null_mut()), 0);
        assert_eq!((driver.read(buffer, CL_TRUE, &mut page), page.0[0]), (CL_SUCCESS, 9));
    }
}
