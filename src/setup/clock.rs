//! A clock that Linux scales: its settings, and what it ran at.

use std::{collections::BTreeMap, fmt};

use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_with::{Seq, serde_as};

use crate::units::Seconds;

/// The clock of a group of cores, of a GPU or of the memory controller.
#[serde_as]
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
    /// How long it ran at each step while cases were measured. Empty where the kernel keeps no such count.
    #[serde_as(as = "Seq<(_, _)>")]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub time_at: TimeAt,
}

pub type TimeAt = BTreeMap<Megahertz, Seconds>;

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

    /// The mean of the steps, weighted by the time at each.
    pub fn mean(&self) -> Option<Megahertz> {
        let time: Seconds = self.time_at.values().copied().sum();
        let megacycles: f64 = self.time_at.iter().map(|(step, time)| f64::from(step.0) * time.0).sum();
        (time.0 > 0.0).then(|| Megahertz((megacycles / time.0).round() as u32))
    }

    /// Adds another reading of the same clock: its times, and its frequency if that is the highest so far.
    pub fn absorb(&mut self, other: &Self) {
        self.current = self.current.max(other.current);
        for (&step, &time) in &other.time_at {
            *self.time_at.entry(step).or_default() += time;
        }
    }
}
