//! A new memory object over the caller's array, for each transfer.

use cl3::ext::{CL_MAP_READ, CL_MEM_READ_WRITE};

use super::transfer::*;
use crate::worker::{
    cl::{Importable, Mapping, Mem},
    resources::flag_bits,
};

/// The flag itself hands the data over, at `clCreateBuffer`.
pub fn in_a_buffer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Wrap { case, imports: false, latest: None, mapping: None }))
}

pub fn in_an_import<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Wrap { case, imports: true, latest: None, mapping: None }))
}

struct Wrap<'a> {
    case: &'a CaseContext<'a>,
    imports: bool,
    /// Released at the next transfer, or on drop.
    latest: Option<Buffer>,
    /// Between the start and the end of a download.
    mapping: Option<Mapping>,
}

impl Wrap<'_> {
    fn wrap(&mut self, array: &mut [u8]) -> Result<()> {
        let CaseContext { device, series, size, .. } = *self.case;
        let flags = CL_MEM_READ_WRITE | flag_bits(series.flag);
        self.latest = None;
        // SAFETY: the caller leaves the array alone until the transfer has finished, and nothing uses the object then.
        self.latest = Some(unsafe {
            if self.imports {
                Buffer::imported(Mem::import(&device.context, Importable::Host(array))?, size)
            } else {
                Buffer::over(&device.context, &device.resources, flags, size, array.as_mut_ptr())?
            }
        });
        Ok(())
    }

    fn buffer(&self) -> &Buffer {
        self.latest.as_ref().expect("an array has been wrapped")
    }
}

impl Transfer for Wrap<'_> {
    fn data(&self) -> Data<'_> {
        self.buffer().data()
    }

    fn upload(&mut self, _: &Queue, source: &mut Source) -> Result<()> {
        self.wrap(source.array())
    }

    fn prepare_download(&mut self, sink: &mut Sink) -> Result<()> {
        self.wrap(sink.array())
    }

    /// Only a map brings a buffer's array up to date. An import needs none, and may allow none.
    fn start_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        let size = sink.array().len();
        if !self.imports {
            self.mapping = Some(queue.map(&self.buffer().mem, CL_MAP_READ, size, self.case.download_wait())?);
        }
        Ok(())
    }

    /// After the unmap, the array's contents are undefined.
    fn end_download(&mut self, queue: &Queue) -> Result<()> {
        self.mapping.take().map_or(Ok(()), |mapping| queue.unmap(&self.buffer().mem, mapping))
    }
}
