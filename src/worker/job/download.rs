//! From the device to the host, of data that a kernel has just written.

use itertools::Itertools;

use crate::worker::{
    context::CaseContext,
    error::Result,
    host::{Host, Sink},
    memory::{Pattern, backing},
    method::{self, Transfer},
    resources::Role,
    timer::Timer,
};

pub fn run(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let (queue, kernels) = (&case.queue, &case.device.kernels);
    let produce = |downloads: &[(&mut Box<dyn Transfer>, Sink)]| {
        downloads.iter().try_for_each(|(transfer, sink)| kernels.produce(queue, transfer.data(), sink.pattern()))
    };
    let mut transfers: Vec<_> = (0..case.in_flight()).map(|_| method::transfer(case)).try_collect()?;
    let mut host = Host::new(case, Role::Sink, transfers[0].layout())?;
    while timer.wants_more() {
        let mut downloads = transfers.iter_mut().zip(host.sinks()).collect_vec();
        if !case.options.whole_kernel {
            produce(&downloads)?;
            queue.finish()?;
        }
        timer.time_each(downloads.len(), || {
            if case.options.whole_kernel {
                produce(&downloads)?;
            }
            for (transfer, sink) in &mut downloads {
                transfer.start_download(queue, sink)?;
            }
            for (transfer, sink) in &mut downloads {
                transfer.finish_download(queue, sink)?;
                sink.conclude();
            }
            queue.finish_pending()
        })?;
        timer.note_device_time(queue);
        for (transfer, sink) in downloads {
            sink.check(timer.check_is_due())?;
            if timer.check_is_due() && !sink.has_kept_all() {
                check_once_more(case, transfer.as_mut(), sink)?;
            }
        }
    }
    Ok(())
}

/// A download by a host that reads only the ends of what it has mapped.
pub fn map_call(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    run(case, timer)?;
    if timer.check_is_due() {
        let buffer = case.buffer(case.series.flag)?;
        case.queue.read_mapped(&buffer.mem, case.size, |memory| timer.note_backing(backing(memory)))?;
    }
    case.queue.finish_pending()
}

/// The host read the data where it lay and kept none. New data shows a cache that is stale only on the first look
/// after a kernel.
fn check_once_more(case: &CaseContext, transfer: &mut dyn Transfer, sink: Sink) -> Result<()> {
    let mut sink = sink.keeping(Pattern::random());
    case.device.kernels.produce(&case.queue, transfer.data(), sink.pattern())?;
    transfer.download(&case.queue, &mut sink)?;
    sink.check(true)
}
