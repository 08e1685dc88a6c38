//! The caller's own memory for one frame's data.

use crate::{
    case::frame::Place,
    worker::{
        error::Result,
        memory::Pages,
        resources::{Access, DmaBuf, Pooled, Resources},
    },
};

/// It is pooled, so that it outlasts a command that an error has left in a queue.
pub enum HostMemory {
    Array(Pooled<usize, Pages>),
    DmaBuf(Pooled<usize, DmaBuf>),
}

impl HostMemory {
    pub fn new(resources: &Resources, place: Place, size: usize) -> Result<Self> {
        match place {
            Place::Array | Place::InPlace => resources.array(size).map(Self::Array),
            Place::DmaBuf => resources.pools.dma_bufs.take(size, || DmaBuf::new(resources, size)).map(Self::DmaBuf),
        }
    }

    /// The CPU, and the driver on its behalf, may use the bytes from now until [`Self::end`].
    pub fn begin(&mut self, access: Access) -> Result<&mut [u8]> {
        if let Self::DmaBuf(buffer) = self {
            buffer.begin(access)?;
        }
        Ok(self.bytes())
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        match self {
            Self::Array(pages) => pages,
            Self::DmaBuf(buffer) => buffer.bytes(),
        }
    }

    pub fn end(&mut self, access: Access) -> Result<()> {
        match self {
            Self::Array(_) => Ok(()),
            Self::DmaBuf(buffer) => buffer.end(access),
        }
    }
}
