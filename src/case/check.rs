//! What `clbandwidth check` asks of a driver, and what may come of it.

use serde::{Deserialize, Serialize};

use super::{Problem, ProblemKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Check {
    Buffer,
    MapRead,
    MapWrite,
    MapImage,
    TwoDevices,
    ContextFromList,
    ContextFromType,
    ContextCallback,
    ContextReferences,
    QueueInOrder,
    QueueProfiling,
    QueueOutOfOrder,
    QueueOutOfOrderProfiling,
    QueueReferences,
    ProfilingTimes,
    LeakCounts,
    LeakMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    #[strum(to_string = "pass")]
    Pass,
    /// Odd, but the specification allows it.
    #[strum(to_string = "warning")]
    Warning,
    #[strum(to_string = "FAIL")]
    Fail,
    #[strum(to_string = "not supported")]
    NotSupported,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graded {
    #[serde(rename = "status")]
    pub grade: Grade,
    pub note: String,
}

impl Grade {
    pub fn because(self, note: impl Into<String>) -> Graded {
        Graded { grade: self, note: note.into() }
    }
}

impl From<Problem> for Graded {
    fn from(Problem { kind, note }: Problem) -> Self {
        if kind == ProblemKind::Unsupported { Grade::NotSupported } else { Grade::Fail }.because(note)
    }
}
