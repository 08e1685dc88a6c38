//! A device and its driver.

use serde::{Deserialize, Serialize};

use crate::units::Bytes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum DeviceKind {
    #[strum(to_string = "GPU")]
    Gpu,
    #[strum(to_string = "CPU")]
    Cpu,
    #[default]
    #[strum(to_string = "accelerator")]
    Accelerator,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub kind: DeviceKind,
    pub platform: String,
    pub platform_version: String,
    pub device_version: String,
    pub driver_version: String,
    pub unified_memory: bool,
    pub global_memory: Bytes,
    pub largest_buffer: Bytes,
    /// The widest and highest 2D image, where there are images.
    pub largest_image: Option<(usize, usize)>,
    pub svm_coarse: bool,
    pub svm_fine: bool,
    pub out_of_order: bool,
    pub imports_host: bool,
    pub imports_dma_buf: bool,
}

impl Device {
    /// The driver's release as a person would name it.
    pub fn driver_name(&self) -> String {
        self.driver_version.clone()
    }

    /// Equal for two devices only if they run the very same build of a driver.
    pub fn driver_identity(&self) -> [&str; 3] {
        [&self.platform_version, &self.device_version, &self.driver_version]
    }
}
