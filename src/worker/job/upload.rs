//! From the host to the device. A kernel is always on the clock, since drivers put copies off until one runs.

use itertools::Itertools;

use crate::worker::{
    context::CaseContext, error::Result, host::Host, memory::Layout, method, resources::Role, timer::Timer,
};

pub fn run(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let (queue, kernels) = (&case.queue, &case.device.kernels);
    let mut transfers: Vec<_> = (0..case.in_flight()).map(|_| method::transfer(case)).try_collect()?;
    let mut host = Host::new(case, Role::Source, transfers[0].layout())?;
    while timer.wants_more() {
        let mut uploads = transfers.iter_mut().zip(host.sources()).collect_vec();
        timer.time_each(uploads.len(), || {
            for (transfer, source) in &mut uploads {
                transfer.upload(queue, source)?;
            }
            queue.order()?;
            for (transfer, source) in &uploads {
                kernels.consume(queue, transfer.data(), source.pattern, case.options.whole_kernel)?;
            }
            queue.finish()
        })?;
        timer.note_device_time(queue);
        if timer.check_is_due() {
            for (transfer, source) in &uploads {
                kernels.verify(queue, transfer.data(), source.pattern)?;
            }
        }
        kernels.audit_if_full(queue)?;
    }
    kernels.audit(queue)
}

/// The buffer is made and released on the clock. Its kernel compares every byte, so no check follows.
pub fn fresh(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let (queue, kernels) = (&case.queue, &case.device.kernels);
    let mut host = Host::new(case, Role::Source, Layout::dense())?;
    while timer.wants_more() {
        let mut source = host.source();
        timer.time(|| {
            let mut transfer = method::transfer(case)?;
            transfer.upload(queue, &mut source)?;
            kernels.consume(queue, transfer.data(), source.pattern, true)?;
            queue.finish()
        })?;
        kernels.audit_if_full(queue)?;
    }
    kernels.audit(queue)
}
