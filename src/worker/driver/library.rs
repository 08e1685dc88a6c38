//! Loading one driver and no other.
//!
//! Both `cl3` and the ICD loaders fall back to the system's drivers when what they are given does not work. So the
//! library is opened here first, and nothing is accepted that does not come from it.

use std::{
    ffi::{CStr, OsStr, c_char, c_void},
    fs,
    io::Read,
    mem,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    ptr,
    sync::OnceLock,
};

use cl3::{
    error_codes::{CL_PLATFORM_NOT_FOUND_KHR, DLOPEN_RUNTIME_LOAD_FAILED},
    types::{cl_int, cl_platform_id, cl_uint},
};
use itertools::Itertools;
use opencl3::platform::Platform;

use super::elf;
use crate::{
    case::{Problem, ProblemKind},
    protocol::{Reply, Settings},
    worker::{cl::Call, machine::libraries, process::set_env},
};

pub const LOADER: &str = if cfg!(target_os = "android") { "libOpenCL.so" } else { "libOpenCL.so.1" };
const NO_LOADER: &str = "needs an ICD loader (libOpenCL.so.1): install ocl-icd-libopencl1";
const ONLY_A_LOADER: &str = "has no platform of its own, so it is a loader and no driver";

pub struct Driver {
    /// The file that holds the driver's code, with links followed.
    pub file: PathBuf,
    pub platforms: Vec<Platform>,
}

/// A process can load only one.
static DRIVER: OnceLock<Reply<Driver>> = OnceLock::new();

/// With no driver named, this is whatever the system's loader offers. What is not there at all is `Unsupported`.
pub fn load(settings: &Settings) -> Reply<&'static Driver> {
    let loaded = DRIVER.get_or_init(|| match &settings.driver {
        // A file that promises a driver makes its absence a fault.
        Some(file) if is_icd_file(file) => load_alone(&named_in(file)?).map_err(|problem| failed(problem.note)),
        Some(name) => load_alone(name),
        None => load_all(),
    });
    loaded.as_ref().map_err(Problem::clone)
}

pub fn file_name() -> String {
    let file = DRIVER.get().and_then(|driver| driver.as_ref().ok()?.file.file_name());
    file.unwrap_or_default().to_string_lossy().into_owned()
}

/// Of the library that holds the platform's code. Behind a loader or a wrapper, that is not the one that was loaded.
pub fn build_id(platform: Platform) -> Option<String> {
    let is_icd = platform.extensions().is_ok_and(|names| names.split_whitespace().any(|name| name == "cl_khr_icd"));
    // SAFETY: cl_khr_icd has every object start with the address of its driver's table of functions.
    let table = is_icd.then(|| unsafe { *platform.id().cast::<*mut c_void>() });
    let loaded = || Some(DRIVER.get()?.as_ref().ok()?.file.clone());
    elf::build_id(&table.and_then(file_of).or_else(loaded)?)
}

/// A driver in `LD_PRELOAD`, which is how `oclgrind COMMAND` takes a program's calls.
pub fn preloaded() -> Option<PathBuf> {
    // SAFETY: the name is a C string, and the symbol is only taken as an address.
    file_of(unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"clGetPlatformIDs".as_ptr()) })
}

pub fn is_icd_file(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("icd"))
}

/// People write these files by hand, in any editor.
fn named_in(icd_file: &str) -> Reply<String> {
    let mut bytes = Vec::new();
    let read = fs::File::open(icd_file).and_then(|file| file.take(libc::PATH_MAX as u64).read_to_end(&mut bytes));
    read.map_err(|error| failed(format!("cannot be read: {error}")))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let name = text.lines().map(str::trim).find(|line| !line.is_empty());
    name.map(String::from).ok_or_else(|| failed("is empty, and should hold the name of a library"))
}

fn load_all() -> Reply<Driver> {
    set_env("OPENCL_DYLIB_PATH", LOADER);
    let file = Library::open(LOADER)?.home()?;
    Ok(Driver { file, platforms: platforms_through(LOADER)?.into_iter().map(Platform::new).collect() })
}

fn load_alone(name: &str) -> Reply<Driver> {
    // Should the library be a loader, or be linked to one, that loader must come up empty.
    restrict_loaders_to("/dev/null");
    set_env("OPENCL_DYLIB_PATH", name);
    let library = match Library::open(name) {
        Ok(library) => library,
        Err(problem) => return load_from_folders(name, problem),
    };
    if let Some(file) = library.behind_pixel_wrapper() {
        return load_alone(&file.to_string_lossy());
    }
    let file = library.home()?;
    if name.contains('/') && !is_beside(&file, Path::new(name)) {
        return Err(failed(format!("only passes its calls on to {}: name the driver's own library", file.display())));
    }

    let is_complete = ["clGetPlatformIDs", "clEnqueueMapBuffer"].iter().all(|name| library.address(name).is_some());
    let platforms = match library.icd_entry() {
        None if is_complete => match platforms_through(name)? {
            none if none.is_empty() => return Err(ProblemKind::Unsupported.because(ONLY_A_LOADER)),
            platforms => platforms,
        },
        None => return Err(failed("is no OpenCL driver")),
        Some(entry) => {
            restrict_loaders_to(name);
            if is_complete { platforms_through(name)? } else { platforms_of_icd(entry)? }
        }
    };
    Ok(Driver { file, platforms: platforms.into_iter().map(Platform::new).collect() })
}

/// After the dynamic linker has failed with `problem`. The files of that name tell whether the library is missing, is
/// for another processor, or lies where the linker does not look.
fn load_from_folders(name: &str, problem: Problem) -> Reply<Driver> {
    let files = libraries::files_named(name);
    match files.iter().find(|file| elf::wrong_architecture(file).is_none()) {
        Some(file) if file == Path::new(name) => Err(problem),
        Some(file) => load_alone(&file.to_string_lossy()),
        None => Err(match files.first().and_then(|file| Some((file, elf::wrong_architecture(file)?))) {
            Some((file, remedy)) => failed(format!("cannot load {}, as {remedy}", file.display())),
            None => ProblemKind::Unsupported.because(format!("{name} was not found")),
        }),
    }
}

/// Debian's loader reads the first variable. Khronos's reads the second, and takes the first for a folder.
fn restrict_loaders_to(library: &str) {
    set_env("OCL_ICD_VENDORS", library);
    set_env("OCL_ICD_FILENAMES", library);
}

/// Vendors ship thin wrappers around the driver proper. One that was unpacked elsewhere reaches the installed driver.
fn is_beside(file: &Path, wrapper: &Path) -> bool {
    let wrapper = wrapper.canonicalize().unwrap_or_default();
    wrapper.parent().is_some_and(|folder| file.starts_with(folder) || file.parent() == folder.parent())
}

/// Makes `library` the one that all later OpenCL calls go to.
fn platforms_through(library: &str) -> Reply<Vec<cl_platform_id>> {
    if library.contains(';') {
        return Err(failed("cannot be loaded from a path with a semicolon in it"));
    }
    set_env("OPENCL_DYLIB_PATH", library);
    match cl3::platform::get_platform_ids() {
        Err(DLOPEN_RUNTIME_LOAD_FAILED) => Err(failed(NO_LOADER)),
        Err(CL_PLATFORM_NOT_FOUND_KHR) => Ok(Vec::new()),
        listed => Ok(listed.called("clGetPlatformIDs")?),
    }
}

type IcdEntry = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;

/// An ICD-only driver is called through a loader, but says itself which platforms are its own.
fn platforms_of_icd(entry: IcdEntry) -> Reply<Vec<cl_platform_id>> {
    let listed = platforms_through(LOADER)?;
    let (mut own, mut count) = ([ptr::null_mut(); 64], 0);
    // SAFETY: the array has room for as many platforms as the call is told.
    unsafe { entry(own.len() as cl_uint, own.as_mut_ptr(), &mut count) };
    let platforms = own.into_iter().filter(|platform| listed.contains(platform)).unique().collect_vec();
    if platforms.is_empty() && count > 0 {
        return Err(failed(format!("{NO_LOADER}; the one here does not load it")));
    }
    Ok(platforms)
}

fn failed(note: impl Into<String>) -> Problem {
    ProblemKind::Failed.because(note)
}

/// Never unloaded, as drivers do not survive that.
struct Library(&'static libloading::Library);

type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;

impl Library {
    fn open(name: &str) -> Reply<Self> {
        // SAFETY: a driver's initialisers are foreign code, and containing them is what this process is for.
        let opened = unsafe { libloading::Library::new(name) };
        let library =
            opened.map_err(|error| failed(format!("cannot be loaded: {}", anyhow::Error::new(error).root_cause())))?;
        Ok(Self(Box::leak(library.into())))
    }

    /// Looks in the libraries that this one needs, too.
    fn address(&self, symbol: &str) -> Option<*mut c_void> {
        // SAFETY: the symbol is only taken as an address.
        unsafe { self.0.get::<*mut c_void>(symbol) }.ok().map(|address| *address)
    }

    /// Asks one of the library's own look-up functions for another function.
    fn ask(&self, lookup: &str, function: &CStr) -> Option<*mut c_void> {
        // SAFETY: both look-up functions that are named in this file have this signature.
        let address = unsafe { self.0.get::<Lookup>(lookup).ok()?(function.as_ptr()) };
        (!address.is_null()).then_some(address)
    }

    fn home(&self) -> Reply<PathBuf> {
        let entry = ["clGetExtensionFunctionAddress", "clGetPlatformIDs"].iter().find_map(|name| self.address(name));
        entry.and_then(file_of).ok_or_else(|| failed("is no OpenCL driver"))
    }

    fn icd_entry(&self) -> Option<IcdEntry> {
        let address = self.ask("clGetExtensionFunctionAddress", c"clIcdGetPlatformIDsKHR")?;
        // SAFETY: cl_khr_icd gives the function this signature.
        Some(unsafe { mem::transmute::<*mut c_void, IcdEntry>(address) })
    }

    /// Google's Pixel phones hand out the driver's functions only on request.
    fn behind_pixel_wrapper(&self) -> Option<PathBuf> {
        // SAFETY: the function takes and returns nothing.
        unsafe { self.0.get::<unsafe extern "C" fn()>("enableOpenCL").ok()?() };
        let file = file_of(self.ask("loadOpenCLPointer", c"clGetPlatformIDs")?)?;
        (Some(&file) != file_of(self.address("enableOpenCL")?).as_ref()).then_some(file)
    }
}

fn file_of(address: *mut c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` takes any address, and on success leaves the name of a library that stays loaded.
    let name = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        (libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname))?
    };
    let path = Path::new(OsStr::from_bytes(name.to_bytes()));
    Some(path.canonicalize().unwrap_or_else(|_| path.into()))
}
