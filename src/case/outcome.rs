//! What comes of measuring a case once.

use serde::{Deserialize, Serialize};

use super::axes::{Named, named};
use crate::units::Seconds;

pub type Outcome = Result<Timing, Problem>;

/// The `status` column.
pub fn status<T>(outcome: &Result<T, Problem>) -> &'static str {
    outcome.as_ref().map_or_else(|problem| problem.kind.name(), |_| "ok")
}

/// One round's figures for one case. Each is the time of a single transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timing {
    /// The median; in `ab`, a trimmed geometric mean of each turn's.
    pub seconds: Seconds,
    pub worst: Seconds,
    /// CPU time of all the worker's threads, the driver's included.
    pub cpu: Seconds,
    /// By the device's own clock, on a profiling queue.
    pub device: Option<Seconds>,
    /// The mean number of page faults. Older runs lack this and what follows.
    pub faults: Option<f64>,
    /// How many transfers were timed.
    pub transfers: Option<u32>,
    /// Only for `map-call`.
    pub backing: Option<Backing>,
}

named! {
    /// What `/proc/self/maps` shows behind a mapped pointer. `Heap` is any ordinary memory of the process.
    Backing, "backing" { DeviceFile, Heap }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{kind}: {note}")]
pub struct Problem {
    pub kind: ProblemKind,
    pub note: String,
}

named! {
    /// Why a case has no figures, gravest first.
    ProblemKind, "status" { WrongData, Crashed, Timeout, Failed, NoMemory, Unsupported }
}

impl ProblemKind {
    /// Whether the driver misbehaved, as opposed to the device having limits.
    pub fn is_finding(self) -> bool {
        !matches!(self, Self::NoMemory | Self::Unsupported)
    }

    pub fn because(self, note: impl Into<String>) -> Problem {
        Problem { kind: self, note: note.into() }
    }
}
