//! What a driver says about a device.

use cl3::ext::{
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE,
};
use opencl3::{device::Device as ClDevice, error_codes::ClError, platform::Platform};

use super::library;
use crate::{
    protocol::Reply,
    setup::{Device, DeviceKind},
    units::Bytes,
    worker::cl::Call,
};

pub fn describe(device: ClDevice) -> Reply<Device> {
    Ok(query(device).called("clGetDeviceInfo")?)
}

/// Queries that OpenCL 1.2 lacks, or that later versions deprecate, may fail without harm.
fn query(device: ClDevice) -> Result<Device, ClError> {
    let name = device.name()?;
    let platform = Platform::new(device.platform()?);
    let kind = match device.dev_type()? {
        bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        _ => DeviceKind::Accelerator,
    };
    let import_extensions: Vec<String> = (device.extensions()?.split_whitespace())
        .filter(|name| ["import_memory", "external_memory", "host_ptr"].iter().any(|word| name.contains(word)))
        .map(String::from)
        .collect();
    let has = |name: &str| import_extensions.iter().any(|listed| listed == name);
    // Older Arm drivers list only the parent extension, and offer both kinds of import under it.
    let only_parent =
        has("cl_arm_import_memory") && !import_extensions.iter().any(|name| name.starts_with("cl_arm_import_memory_"));
    let (svm, queues) = (device.svm_mem_capability(), device.queue_on_host_properties()?);
    let largest_image =
        if device.image_support()? { Some((device.image2d_max_width()?, device.image2d_max_height()?)) } else { None };
    Ok(Device {
        name,
        vendor: device.vendor()?,
        vendor_id: device.vendor_id()?,
        kind,
        platform: platform.name()?,
        platform_version: platform.version()?,
        device_version: device.version()?,
        driver_version: device.driver_version()?,
        library: library::file_name(),
        library_id: library::build_id(platform),
        compute_units: device.max_compute_units()?,
        unified_memory: device.host_unified_memory().unwrap_or(kind == DeviceKind::Cpu),
        global_memory: Bytes(device.global_mem_size()?),
        largest_buffer: Bytes(device.max_mem_alloc_size()?),
        alignment: Bytes(u64::from(device.mem_base_addr_align()?) / 8),
        largest_image,
        svm_coarse: svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0,
        svm_fine: svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0,
        out_of_order: queues & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
        profiling: queues & CL_QUEUE_PROFILING_ENABLE != 0,
        imports_host: only_parent || has("cl_arm_import_memory_host"),
        imports_dma_buf: only_parent || has("cl_arm_import_memory_dma_buf"),
        imports_hardware_buffer: has("cl_arm_import_memory_android_hardware_buffer"),
        import_extensions,
    })
}
