//! The machine around the device.

use std::{collections::BTreeMap, fmt};

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::units::Bytes;

/// Whatever a machine does not tell stays empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub board_model: Option<String>,
    pub cpu_model: Option<String>,
    pub architecture: Option<String>,
    pub kernel: Option<String>,
    /// The GPU's kernel module and its release, which need not be the library's.
    pub gpu_module: Option<String>,
    /// The setting of transparent huge pages.
    pub huge_pages: Option<String>,
    pub memory: Option<Bytes>,
    /// The cores that workers run on: `4-7`.
    pub cpus: Option<String>,
    pub clocks: Vec<Clock>,
    /// By sensor. A run keeps the highest.
    pub temperatures: BTreeMap<String, Celsius>,
    /// The cooling devices that are holding a clock down.
    pub throttled_by: Vec<String>,
}

/// A group of cores, a GPU or the memory controller, as Linux scales its frequency.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub kind: ClockKind,
    /// Its folder in sysfs: `policy4`, `fb000000.gpu`, `dmc`.
    pub name: String,
    pub governor: Option<String>,
    /// The range that the governor may choose from.
    pub min: Option<Megahertz>,
    pub max: Option<Megahertz>,
    /// At the moment of reading, or in a run the highest that was seen under load.
    pub current: Option<Megahertz>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum ClockKind {
    #[strum(to_string = "CPU")]
    Cpu,
    #[strum(to_string = "GPU")]
    Gpu,
    #[strum(to_string = "memory")]
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[display("{_0} MHz")]
pub struct Megahertz(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, Display)]
#[display("{_0:.0} °C")]
pub struct Celsius(pub f64);

impl Machine {
    /// How the user could hold the clocks steady, where they are not.
    pub fn governor_advice(&self) -> Option<String> {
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

/// `GPU (fb000000.gpu) at 300 MHz, governor simple_ondemand, up to 1000 MHz`
impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.kind, self.name)?;
        self.current.iter().try_for_each(|clock| write!(f, " at {clock}"))?;
        self.governor.iter().try_for_each(|governor| write!(f, ", governor {governor}"))?;
        self.max.iter().try_for_each(|clock| write!(f, ", up to {clock}"))
    }
}

impl Clock {
    /// Whether the frequency depends on the load.
    pub fn is_on_demand(&self) -> bool {
        let fixed = |governor: &str| matches!(governor, "performance" | "userspace");
        self.governor.as_deref().is_some_and(|governor| !fixed(governor)) && self.min < self.max
    }
}
