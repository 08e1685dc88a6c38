//! Platforms and devices.

use std::ffi::{CStr, c_char};
use std::os::unix::ffi::OsStringExt;
use std::ptr::null_mut;
use std::sync::LazyLock;

use opencl_sys::*;

use crate::bytes::ALIGNMENT;
use crate::call::{Call, Outcome, put, require, text, value, values};
use crate::identity;
use crate::objects::{Device, Handle, Object, Platform, Shared, get, handles};
use crate::pocl::{POCL, ask, pocl};
use crate::rules::{Effect, Feature, lacks, setting, strict};

/// The platform with the devices is the last.
static PLATFORMS: LazyLock<Vec<Shared<Platform>>> = LazyLock::new(|| {
    let platform = |count| {
        let devices: Vec<_> = (0..count).map(|_| Object::new(Device)).collect();
        for device in &devices {
            device.clone().publish();
        }
        let platform = Object::new(Platform { devices });
        platform.clone().publish();
        platform
    };
    let empty = setting(Effect::EmptyPlatform).map(|_| 0);
    empty.into_iter().chain([POCL.device_count]).map(platform).collect()
});

fn main_platform() -> &'static Shared<Platform> {
    PLATFORMS.last().expect("there is always one")
}

fn platform_or_default(platform: Handle) -> Outcome<Shared<Platform>> {
    if platform.is_null() { Ok(main_platform().clone()) } else { get(platform) }
}

pub fn devices_of_type(platform: Handle, wanted: cl_device_type) -> Outcome<Vec<Shared<Device>>> {
    let mut devices = platform_or_default(platform)?.devices.clone();
    if wanted & identity::current().device_type == 0 {
        devices.truncate(usize::from(wanted & CL_DEVICE_TYPE_DEFAULT != 0));
    }
    require(!devices.is_empty(), CL_DEVICE_NOT_FOUND).map(|()| devices)
}

unsafe fn hand_over(all: &[Handle], room: cl_uint, list: *mut Handle, count: Option<&mut cl_uint>) {
    put(count, all.len() as cl_uint);
    if !list.is_null() {
        list.copy_from(all.as_ptr(), all.len().min(room as usize));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformIDs(room: cl_uint, list: *mut Handle, count: Option<&mut cl_uint>) -> cl_int {
    Call::to("clGetPlatformIDs").status(|_| {
        hand_over(&handles(&PLATFORMS), room, list, count);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceIDs(
    platform: Handle,
    wanted: cl_device_type,
    room: cl_uint,
    list: *mut Handle,
    count: Option<&mut cl_uint>,
) -> cl_int {
    Call::to("clGetDeviceIDs").status(|_| {
        let devices = devices_of_type(platform, wanted);
        hand_over(&handles(devices.as_deref().unwrap_or(&[])), room, list, count);
        devices.map(drop)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformInfo(
    platform: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetPlatformInfo", parameter).answer((room, answer, size), |_| {
        let (platform, identity) = (platform_or_default(platform)?, identity::current());
        Ok(match parameter {
            CL_PLATFORM_NAME if platform.devices.is_empty() => text("Empty platform"),
            CL_PLATFORM_NAME => text(identity.platform),
            CL_PLATFORM_VENDOR | CL_PLATFORM_ICD_SUFFIX_KHR => text(identity.vendor),
            CL_PLATFORM_VERSION => text(identity.version),
            CL_PLATFORM_PROFILE => text("FULL_PROFILE"),
            CL_PLATFORM_EXTENSIONS => extension_names(),
            _ => return Err(CL_INVALID_VALUE),
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceInfo(
    device: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetDeviceInfo", parameter).answer((room, answer, size), |_| {
        get::<Device>(device)?;
        let identity = identity::current();
        let memory = || claimed_memory(identity.is_mali());
        Ok(match parameter {
            CL_DEVICE_NAME => overridable("TEST_DRIVER_DEVICE_NAME", identity.name),
            CL_DEVICE_VERSION => overridable("TEST_DRIVER_DEVICE_VERSION", identity.version),
            CL_DRIVER_VERSION => overridable("TEST_DRIVER_DRIVER_VERSION", identity.driver_version),
            CL_DEVICE_VENDOR => text(identity.vendor),
            CL_DEVICE_VENDOR_ID => value(identity.vendor_id),
            CL_DEVICE_TYPE => value(identity.device_type),
            CL_DEVICE_PLATFORM => value(main_platform().handle()),
            CL_DEVICE_EXTENSIONS => extension_names(),
            CL_DEVICE_MEM_BASE_ADDR_ALIGN => value(8 * ALIGNMENT as cl_uint),
            CL_DEVICE_HOST_UNIFIED_MEMORY => value(cl_bool::from(identity.is_mali() || !strict())),
            CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => value(super::queue::offered_properties()),
            CL_DEVICE_IMAGE_SUPPORT if lacks(Feature::Images) => value(CL_FALSE),
            CL_DEVICE_MAX_WORK_ITEM_SIZES if let Some(limit) = super::kernel::work_item_limit() => values(&[limit; 3]),
            CL_DEVICE_GLOBAL_MEM_SIZE | CL_DEVICE_MAX_MEM_ALLOC_SIZE if memory().is_some() => {
                value(memory().ok_or(CL_INVALID_VALUE)?)
            }
            CL_DEVICE_SVM_CAPABILITIES => value(identity.svm.ok_or(CL_INVALID_VALUE)?),
            CL_DEVICE_EXTENSIONS_WITH_VERSION if identity.is_opencl_2() => extension_versions(),
            CL_DEVICE_EXTENSIONS_WITH_VERSION => return Err(CL_INVALID_VALUE),
            _ => ask(|room, answer, size| pocl!(clGetDeviceInfo(POCL.device, parameter, room, answer, size)))?,
        })
    })
}

fn overridable(variable: &str, default: &str) -> Vec<u8> {
    text(std::env::var_os(variable).map_or(default.into(), OsStringExt::into_vec))
}

/// Mali claims all of RAM, for one allocation too.
unsafe fn claimed_memory(mali: bool) -> Option<cl_ulong> {
    let ram = libc::sysconf(libc::_SC_PHYS_PAGES) as u64 * libc::sysconf(libc::_SC_PAGESIZE) as u64;
    match setting(Effect::Memory) {
        Some(rule) if rule.value::<String>() == "all" => Some(ram),
        Some(rule) => Some(rule.value()),
        None => mali.then_some(ram),
    }
}

fn extension_names() -> Vec<u8> {
    let all = identity::current().extensions();
    text(all.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" "))
}

/// An array of `cl_name_version`.
fn extension_versions() -> Vec<u8> {
    let entry = |(name, version): (&str, cl_version)| [value(version), format!("{name:\0<64}").into()].concat();
    identity::current().extensions().into_iter().flat_map(entry).collect()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clRetainDevice(device: Handle) -> cl_int {
    Call::to("clRetainDevice").status(|_| get::<Device>(device).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clReleaseDevice(device: Handle) -> cl_int {
    Call::to("clReleaseDevice").status(|_| get::<Device>(device).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> Handle {
    match CStr::from_ptr(name).to_bytes() {
        b"clIcdGetPlatformIDsKHR" => clGetPlatformIDs as Handle,
        b"clGetPlatformInfo" => clGetPlatformInfo as Handle,
        b"clImportMemoryARM" if identity::current().import_version().is_some() => {
            super::import::import_memory as Handle
        }
        _ => null_mut(),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(_platform: Handle, name: *const c_char) -> Handle {
    clGetExtensionFunctionAddress(name)
}
