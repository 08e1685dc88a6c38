//! Finding a driver, loading it and no other, and describing its devices.

mod describe;
mod elf;
mod library;
mod search;

use cl3::ext::CL_DEVICE_TYPE_ALL;
pub use describe::describe;
use opencl3::{device::Device, platform::Platform};
pub use search::search;

use super::{cl::Call, keep_alive::while_compiling};
use crate::{
    case::ProblemKind,
    protocol::{self, Address, Listing, Reply, Settings},
};

/// Loads the driver that the settings name, and finds a device of it.
pub fn open(settings: &Settings, address: Address) -> Reply<Device> {
    let gone = || ProblemKind::Failed.because("the device is no longer listed");
    let platform = load(settings)?.platforms.get(address.platform).ok_or_else(gone)?;
    devices(platform)?.get(address.device).copied().ok_or_else(gone)
}

/// A platform or a device that fails is listed with its problem.
pub fn list(settings: &Settings) -> Reply<Listing> {
    let driver = load(settings)?;
    let platforms = driver.platforms.iter().map(|platform| protocol::Platform {
        name: platform.name().unwrap_or_else(|_| "a platform with no name".into()),
        devices: devices(platform).map(|devices| devices.into_iter().map(describe).collect()),
    });
    Ok(Listing { library: driver.file.to_string_lossy().into_owned(), platforms: platforms.collect() })
}

/// Mesa compiles its OpenCL C library as it sets its devices up, here or in [`devices`].
fn load(settings: &Settings) -> Reply<&'static library::Driver> {
    while_compiling(|| library::load(settings))
}

pub fn devices(platform: &Platform) -> Reply<Vec<Device>> {
    let listed = while_compiling(|| platform.get_devices(CL_DEVICE_TYPE_ALL));
    Ok(listed.called("clGetDeviceIDs")?.into_iter().map(Device::new).collect())
}
