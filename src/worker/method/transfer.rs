//! What a method implements, and what nearly all of them use.

pub use crate::worker::{
    cl::{Queue, Wait},
    context::{CaseBuffer, CaseContext},
    error::Result,
    host::{Sink, Source},
    kernels::Data,
    memory::{Layout, Pattern},
    resources::Buffer,
};

/// A way between the host and the device, with memory for one transfer at a time. For several in flight, make several.
///
/// The driver may use a source's array until the queue has finished, and a sink's until `finish_download` has
/// returned. The caller leaves them alone until then.
pub trait Transfer {
    /// Where kernels find what was uploaded, and put what is to be downloaded.
    fn data(&self) -> Data<'_>;

    /// Does the host's part and enqueues the rest. Earlier commands on this memory must have completed.
    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()>;

    /// Comes before the kernel that writes the data. Only a method that wraps the sink's array needs it.
    fn prepare_download(&mut self, _sink: &mut Sink) -> Result<()> {
        Ok(())
    }

    /// Enqueues the device's part. It waits only if [`CaseContext::download_wait`] says so.
    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()>;

    /// Waits for the device's part, and does the host's. It may leave an unmap in the queue.
    fn finish_download(&mut self, queue: &Queue, _sink: &mut Sink) -> Result<()> {
        queue.finish_pending()
    }

    /// Comes once the host has read the sink's array. Only a method that wraps that array needs it.
    fn end_download(&mut self, _queue: &Queue) -> Result<()> {
        Ok(())
    }

    /// The whole download, which leaves the queue idle.
    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        self.start_download(queue, sink)?;
        self.finish_download(queue, sink)?;
        self.end_download(queue)?;
        queue.finish_pending()
    }

    /// How the caller's array is laid out.
    fn layout(&self) -> Layout {
        Layout::dense()
    }
}

/// A way from one buffer to another. It is told what the first holds, and says what the second must then hold.
pub type DeviceCopy<'a> = Box<dyn Fn(&Queue, &Buffer, &Buffer, Pattern) -> Result<Pattern> + 'a>;
