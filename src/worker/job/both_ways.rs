//! An upload and a download: one after the other, or at once.

use crate::worker::{
    context::CaseContext, error::Result, host::Host, memory::Layout, method, resources::Role, timer::Timer,
};

fn hosts(case: &CaseContext, layout: Layout) -> Result<(Host, Host)> {
    Ok((Host::new(case, Role::Source, layout)?, Host::new(case, Role::Sink, layout)?))
}

pub fn round_trip(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let (queue, kernels) = (&case.queue, &case.device.kernels);
    let mut transfer = method::transfer(case)?;
    let (mut from, mut to) = hosts(case, transfer.layout())?;
    while timer.wants_more() {
        let mut source = from.source();
        let mut sink = to.sink().keeping(source.pattern.inverted());
        timer.time(|| {
            transfer.upload(queue, &mut source)?;
            kernels.invert(queue, transfer.data())?;
            transfer.download(queue, &mut sink)
        })?;
        sink.check(timer.check_is_due())?;
    }
    Ok(())
}

pub fn duplex(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let kernels = &case.device.kernels;
    let (up_queue, down_queue) = (&case.queue, &case.device.queue(1, case.options.queue)?);
    let (mut up, mut down) = (method::transfer(case)?, method::transfer(case)?);
    let (mut from, mut to) = hosts(case, up.layout())?;
    while timer.wants_more() {
        let (mut source, mut sink) = (from.source(), to.sink());
        kernels.produce(down_queue, down.data(), sink.pattern())?;
        down_queue.finish()?;
        timer.time(|| {
            up.upload(up_queue, &mut source)?;
            up_queue.flush()?;
            down.start_download(down_queue, &mut sink)?;
            down_queue.flush()?;
            kernels.consume(up_queue, up.data(), source.pattern, false)?;
            up_queue.finish()?;
            down.finish_download(down_queue, &mut sink)
        })?;
        sink.check(timer.check_is_due())?;
        if timer.check_is_due() {
            kernels.verify(up_queue, up.data(), source.pattern)?;
        }
        kernels.audit_if_full(up_queue)?;
    }
    kernels.audit(up_queue)
}
