//! Memory that a device can import.

use crate::worker::{cl::Importable, error::Result, memory::Pages};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Access {
    pub fn bits(self, read: u64, write: u64) -> u64 {
        match self {
            Self::Read => read,
            Self::Write => write,
            Self::ReadWrite => read | write,
        }
    }
}

pub trait SharedMemory {
    fn importable(&mut self) -> Importable<'_>;

    /// Gives the bytes to the host, with whatever that takes before and after. The device must not be using them.
    fn visit(&mut self, access: Access, visit: impl FnOnce(&mut [u8])) -> Result<()>;
}

/// The driver keeps the caches consistent.
impl SharedMemory for Pages {
    fn importable(&mut self) -> Importable<'_> {
        Importable::Host(self)
    }

    fn visit(&mut self, _: Access, visit: impl FnOnce(&mut [u8])) -> Result<()> {
        visit(self);
        Ok(())
    }
}
