//! A new memory object over the caller's array, for each upload.

use cl3::ext::CL_MEM_READ_WRITE;

use super::transfer::*;
use crate::worker::{
    cl::{Importable, Mem},
    resources::flag_bits,
};

/// The flag itself hands the data over, at `clCreateBuffer`.
pub fn in_a_buffer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Wrap { case, imports: false, latest: None }))
}

pub fn in_an_import<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    Ok(Box::new(Wrap { case, imports: true, latest: None }))
}

struct Wrap<'a> {
    case: &'a CaseContext<'a>,
    imports: bool,
    /// Released at the next upload, or on drop.
    latest: Option<Buffer>,
}

impl Transfer for Wrap<'_> {
    fn data(&self) -> Data<'_> {
        self.latest.as_ref().expect("there has been an upload").data()
    }

    fn upload(&mut self, _: &Queue, source: &mut Source) -> Result<()> {
        let CaseContext { device, series, size, .. } = *self.case;
        let (flags, array) = (CL_MEM_READ_WRITE | flag_bits(series.flag), source.array());
        self.latest = None;
        // SAFETY: the caller leaves the source alone until the queue has finished, and nothing uses the object then.
        self.latest = Some(unsafe {
            if self.imports {
                Buffer::imported(Mem::import(&device.context, Importable::Host(array))?, size)
            } else {
                Buffer::over(&device.context, &device.resources, flags, size, array.as_mut_ptr())?
            }
        });
        Ok(())
    }

    fn start_download(&mut self, _: &Queue, _: &mut Sink) -> Result<()> {
        super::not_this_job()
    }
}
