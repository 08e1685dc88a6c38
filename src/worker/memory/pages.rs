//! Ordinary memory.

use derive_more::{Deref, DerefMut};
use memmap2::{MmapMut, MmapOptions};

use super::Claim;
use crate::{case::ProblemKind, protocol::Reply};

/// Page-aligned and already in memory. It asks for no huge pages, and so gets what any program's array would.
#[derive(Deref, DerefMut)]
pub struct Pages {
    #[deref(forward)]
    #[deref_mut(forward)]
    memory: MmapMut,
    _claim: Claim,
}

impl Pages {
    pub fn new(_claim: Claim) -> Reply<Self> {
        let size = _claim.size();
        let memory = MmapOptions::new()
            .len(size)
            .populate()
            .map_anon()
            .map_err(|error| ProblemKind::NoMemory.because(format!("cannot map {size} bytes: {error}")))?;
        Ok(Self { memory, _claim })
    }

    pub fn into_parts(self) -> (MmapMut, Claim) {
        (self.memory, self._claim)
    }
}
