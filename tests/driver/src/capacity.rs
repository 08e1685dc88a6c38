//! The device's memory as something that runs out.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;

use crate::call::{Call, Outcome};
use crate::rules::{Effect, setting};

static USED: AtomicUsize = AtomicUsize::new(0);

/// The bytes that one object takes up, until it is dropped.
pub struct Share(usize);

impl Share {
    pub fn take(size: usize) -> Outcome<Self> {
        let capacity = setting(Effect::Capacity).map_or(usize::MAX, |rule| rule.value());
        let share = Self(size);
        if USED.fetch_add(size, Relaxed) + size <= capacity { Ok(share) } else { Err(CL_MEM_OBJECT_ALLOCATION_FAILURE) }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        USED.fetch_sub(self.0, Relaxed);
    }
}

/// How far the device has got in finding room for an object.
pub enum Allocation {
    Deferred,
    Unused(Share),
    Used {
        _share: Share,
    },
    /// The memory is not the device's.
    Imported,
}

impl Allocation {
    pub fn new(size: usize) -> Outcome<Self> {
        if setting(Effect::AllocateLate).is_some() { Ok(Self::Deferred) } else { Share::take(size).map(Self::Unused) }
    }

    /// To be called by every command that uses the object.
    pub fn note_use(&mut self, size: usize) -> Outcome {
        if let Self::Deferred | Self::Unused(_) = self {
            Call::step("first-use", size)?;
            let _share = match std::mem::replace(self, Self::Deferred) {
                Self::Unused(share) => share,
                _ => Share::take(size)?,
            };
            *self = Self::Used { _share };
        }
        Ok(())
    }
}
