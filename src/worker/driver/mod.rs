//! Loading a driver, and describing its devices.

use cl3::ext::*;
use opencl3::{device::Device as ClDevice, platform::Platform};

use super::{cl::Call, process};
use crate::{
    case::ProblemKind,
    protocol::{Address, Reply, Settings},
    setup::{Device, DeviceKind},
    units::Bytes,
};

/// Loads the driver that the settings name, and finds a device of it.
pub fn open(settings: &Settings, address: Address) -> Reply<ClDevice> {
    if let Some(path) = &settings.driver {
        process::set_env("OPENCL_DYLIB_PATH", path);
    }
    let gone = || ProblemKind::Failed.because("the device is no longer listed");
    let platforms = opencl3::platform::get_platforms().called("clGetPlatformIDs")?;
    let devices =
        platforms.get(address.platform).ok_or_else(gone)?.get_devices(CL_DEVICE_TYPE_ALL).called("clGetDeviceIDs")?;
    devices.get(address.device).copied().map(ClDevice::new).ok_or_else(gone)
}

pub fn describe(device: ClDevice) -> Reply<Device> {
    let read = || {
        let platform = Platform::new(device.platform()?);
        let extensions = device.extensions()?;
        let has = |name: &str| extensions.split_whitespace().any(|listed| listed == name);
        let svm = device.svm_mem_capability();
        let kind = device.dev_type()?;
        Ok::<_, opencl3::error_codes::ClError>(Device {
            name: device.name()?,
            kind: if kind & CL_DEVICE_TYPE_GPU != 0 { DeviceKind::Gpu } else { DeviceKind::Cpu },
            platform: platform.name()?,
            platform_version: platform.version()?,
            device_version: device.version()?,
            driver_version: device.driver_version()?,
            unified_memory: device.host_unified_memory()?,
            global_memory: Bytes(device.global_mem_size()?),
            largest_buffer: Bytes(device.max_mem_alloc_size()?),
            largest_image: if device.image_support()? {
                Some((device.image2d_max_width()?, device.image2d_max_height()?))
            } else {
                None
            },
            svm_coarse: svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0,
            svm_fine: svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0,
            out_of_order: device.queue_on_host_properties()? & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
            imports_host: has("cl_arm_import_memory"),
            imports_dma_buf: has("cl_arm_import_memory_dma_buf"),
        })
    };
    read().called("clGetDeviceInfo")
}
