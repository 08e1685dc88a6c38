//! What a run was measured on: plain descriptions, which a worker fills in.

mod clock;
mod device;
mod differences;
mod machine;
#[cfg(test)]
mod tests;

pub use clock::{Clock, ClockKind, Megahertz, TimeAt};
pub use device::{Device, DeviceKind};
pub use machine::{Celsius, DmaHeaps, Machine};
use serde::{Deserialize, Serialize};

use crate::units::Bytes;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub device: Device,
    pub machine: Machine,
    pub tuning: Tuning,
}

/// The values that the tuned methods took from the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The most threads that copy at once.
    pub threads: usize,
    /// The largest piece that a thread takes at a time.
    pub chunk: Bytes,
    /// Copies of this size and more use streaming stores.
    pub streaming_from: Bytes,
}
