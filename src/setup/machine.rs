//! The machine around the device.

use std::collections::BTreeMap;

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Clock, ClockKind};
use crate::units::Bytes;

/// Whatever a machine does not tell stays empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub board_model: Option<String>,
    pub cpu_model: Option<String>,
    pub architecture: Option<String>,
    /// `linux` or `android`.
    pub system: Option<String>,
    pub kernel: Option<String>,
    /// The GPU's kernel module and its release, which need not be the library's.
    pub gpu_module: Option<String>,
    /// The setting of transparent huge pages.
    pub huge_pages: Option<String>,
    pub memory: Option<Bytes>,
    /// The cores that workers run on: `4-7`.
    pub cpus: Option<String>,
    /// The error, if the system refused to move the workers to the big cores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_refused: Option<String>,
    /// `None` only in a run of the first release.
    pub dma_heaps: Option<DmaHeaps>,
    /// The environment variables that drivers read. `None` only in a run of the first release.
    pub variables: Option<BTreeMap<String, String>>,
    pub clocks: Vec<Clock>,
    /// By sensor. A run keeps the highest.
    pub temperatures: BTreeMap<String, Celsius>,
    /// The cooling devices that are holding a clock down.
    pub throttled_by: Vec<String>,
}

/// By their names, without their folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DmaHeaps {
    pub present: Vec<String>,
    /// The one that imports allocate from, if it can be opened.
    pub in_use: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, Display)]
#[display("{_0:.0} °C")]
pub struct Celsius(pub f64);

impl Machine {
    pub fn clock(&self, name: &str) -> Option<&Clock> {
        self.clocks.iter().find(|clock| clock.name == name)
    }

    /// Release 0.1.0 recorded no variables or heaps, and found fewer clocks and kernel modules.
    pub(super) fn is_from_first_release(&self) -> bool {
        self.variables.is_none()
    }

    /// What to tell the user if the workers could not be kept off the little cores.
    pub fn pin_note(&self) -> Option<String> {
        self.pin_refused.as_ref().map(|error| {
            format!(
                "the system refused to move the worker to the big cores ({error}), so it may run on little ones too"
            )
        })
    }

    /// How the user could hold the clocks steady, where they are not.
    pub fn governor_advice(&self) -> Option<String> {
        // A phone's user is not root.
        if self.system.as_deref() == Some("android") {
            return None;
        }
        let on_demand = self.clocks.iter().filter(|clock| clock.is_on_demand());
        let files = on_demand.map(|clock| match clock.kind {
            ClockKind::Cpu => "/sys/devices/system/cpu/cpufreq/policy*/scaling_governor".into(),
            _ => shell_words::quote(&format!("/sys/class/devfreq/{}/governor", clock.name)).into_owned(),
        });
        let files = files.unique().join(" ");
        (!files.is_empty()).then(|| {
            format!(
                "Some clocks follow the load, which moves the figures. To hold them at their highest until the next \
                 boot, run this on the measured machine:\n  echo performance | sudo tee {files}"
            )
        })
    }
}
