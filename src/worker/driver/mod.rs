//! Finding a driver, loading it and no other, and describing its devices.

mod describe;
mod elf;
mod library;
mod search;

use cl3::ext::CL_DEVICE_TYPE_ALL;
pub use describe::describe;
use opencl3::{device::Device, platform::Platform};
pub use search::search;

use super::cl::Call;
use crate::{
    case::ProblemKind,
    protocol::{self, Address, Listing, Reply, Settings},
};

/// Loads the driver that the settings name, and finds a device of it.
pub fn open(settings: &Settings, address: Address) -> Reply<Device> {
    let gone = || ProblemKind::Failed.because("the device is no longer listed");
    let platform = library::load(settings)?.platforms.get(address.platform).ok_or_else(gone)?;
    devices(platform)?.get(address.device).copied().ok_or_else(gone)
}

/// A platform or a device that fails is listed with its problem.
pub fn list(settings: &Settings) -> Reply<Listing> {
    let driver = library::load(settings)?;
    let platforms = driver.platforms.iter().map(|platform| protocol::Platform {
        name: platform.name().unwrap_or_else(|_| "a platform with no name".into()),
        devices: devices(platform).map(|devices| devices.into_iter().map(describe).collect()),
    });
    Ok(Listing { library: driver.file.to_string_lossy().into_owned(), platforms: platforms.collect() })
}

pub fn devices(platform: &Platform) -> Reply<Vec<Device>> {
    Ok(platform.get_devices(CL_DEVICE_TYPE_ALL).called("clGetDeviceIDs")?.into_iter().map(Device::new).collect())
}
