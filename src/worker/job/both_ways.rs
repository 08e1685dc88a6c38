//! An upload and a download: one after the other, or at once.

use crate::{
    protocol::Reply,
    worker::{
        bench::Bench,
        host::{Host, Role},
        memory::Layout,
        method,
        timer::Timer,
    },
};

fn hosts<'a>(bench: &Bench<'a>, layout: Layout) -> Reply<(Host<'a>, Host<'a>)> {
    Ok((Host::new(bench, Role::Source, layout)?, Host::new(bench, Role::Sink, layout)?))
}

pub fn round_trip(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let Bench { queue, kernels, .. } = bench;
    let mut route = method::route(bench)?;
    let (mut from, mut to) = hosts(bench, route.layout())?;
    while timer.wants_more() {
        let (mut source, mut sink) = (from.source(), to.sink());
        sink.pattern = source.pattern.inverted();
        timer.time(|| {
            route.upload(queue, &mut source)?;
            kernels.invert(queue, route.data())?;
            route.download(queue, &mut sink)?;
            queue.finish()
        })?;
        sink.check(timer.check_is_due())?;
    }
    Ok(())
}

pub fn duplex(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let kernels = bench.kernels;
    let (up_queue, down_queue) = (&bench.queue, bench.station.queue(1, bench.options.queue)?);
    let (mut up, mut down) = (method::route(bench)?, method::route(bench)?);
    let (mut from, mut to) = hosts(bench, up.layout())?;
    while timer.wants_more() {
        let (mut source, mut sink) = (from.source(), to.sink());
        kernels.produce(&down_queue, down.data(), sink.pattern)?;
        down_queue.finish()?;
        timer.time(|| {
            up.upload(up_queue, &mut source)?;
            up_queue.flush()?;
            down.download(&down_queue, &mut sink)?;
            down_queue.flush()?;
            kernels.consume(up_queue, up.data(), source.pattern, false)?;
            up_queue.finish()?;
            down_queue.finish()
        })?;
        sink.check(timer.check_is_due())?;
        if timer.check_is_due() {
            kernels.verify(up_queue, up.data(), source.pattern)?;
        }
        kernels.audit_if_full(up_queue)?;
    }
    kernels.audit(up_queue)
}
