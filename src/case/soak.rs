//! The soak of `check`: many transfers by one route, each with new data and compared in every byte.

use serde::{Deserialize, Serialize};

use super::{Flag, Problem};
use crate::units::{Bytes, Seconds};

/// How the host's data meets the buffer. A kernel is always at the other end, so that no route depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case", prefix = "soak-")]
pub enum SoakRoute {
    Write,
    Read,
    MapRead,
    MapWrite,
    MapInvalidate,
    MapReadWrite,
}

/// Transfers on one new buffer. It ends at whichever limit comes first, but not before one transfer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SoakBatch {
    pub route: SoakRoute,
    pub flag: Flag,
    pub size: Bytes,
    pub most_transfers: u32,
    pub most_time: Seconds,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Soaked {
    /// The transfers that were right.
    pub transfers: u32,
    /// What went wrong with the one after them.
    pub problem: Option<Problem>,
}
