//! The test driver is as strict as docs/testing.md says, so that passing on it means something.

use std::{
    ffi::c_void,
    mem::transmute,
    ptr::{null, null_mut},
};

use opencl_sys::{cl_icd::cl_icd_dispatch, *};

use crate::support::Scratch;

/// A copy of the driver loaded into this process, with a context and a queue.
struct Driver {
    table: &'static cl_icd_dispatch,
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
        let table = unsafe {
            let library = libloading::Library::new(folder.install_driver("libmali.so", rules)).unwrap();
            library.get::<Platforms>("clGetPlatformIDs").unwrap()(1, &mut platform, null_mut());
            *platform.cast()
        };
        let mut driver = Self { table, context: null_mut(), queue: null_mut() };
        cl!(driver, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
        driver.context = cl!(driver, clCreateContext(null(), 1, &device, None, null_mut(), null_mut()));
        driver.queue = cl!(driver, clCreateCommandQueue(driver.context, device, 0, null_mut()));
        driver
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

    let mut source = c"kernel void nothing(global int *data) {}".as_ptr();
    let program = cl!(driver, clCreateProgramWithSource(driver.context, 1, &mut source, null(), null_mut()));
    cl!(driver, clBuildProgram(program, 0, null(), null(), None, null_mut()));
    let kernel = cl!(driver, clCreateKernel(program, c"nothing".as_ptr(), null_mut()));
    cl!(driver, clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast()));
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
        let buffer = driver.import(&[], memory, 4096).unwrap();
        assert_eq!(driver.import(&[], memory.wrapping_add(64), 64), Err(CL_INVALID_OPERATION));
        assert_eq!(driver.read(buffer, CL_TRUE, &mut Page([0; 4096])), read);
    }
}
