//! From the host to the device. A kernel is always on the clock, since drivers put copies off until one runs.

use itertools::Itertools;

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

pub fn run(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let Bench { queue, kernels, options, .. } = bench;
    let mut routes: Vec<_> = (0..bench.in_flight()).map(|_| method::route(bench)).try_collect()?;
    let mut host = Host::new(bench, Role::Source, routes[0].layout())?;
    while timer.wants_more() {
        let mut transfers = routes.iter_mut().zip(host.sources()).collect_vec();
        timer.time_each(transfers.len(), || {
            transfers.iter_mut().try_for_each(|(route, source)| route.upload(queue, source))?;
            queue.order()?;
            transfers.iter().try_for_each(|(route, source)| {
                kernels.consume(queue, route.data(), source.pattern, options.whole_kernel)
            })?;
            queue.finish()
        })?;
        timer.note_device_time(queue);
        if timer.check_is_due() {
            transfers.iter().try_for_each(|(route, source)| kernels.verify(queue, route.data(), source.pattern))?;
        }
        kernels.audit_if_full(queue)?;
    }
    kernels.audit(queue)
}

pub fn fresh(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let Bench { queue, kernels, .. } = bench;
    let mut host = Host::new(bench, Role::Source, Layout::dense())?;
    while timer.wants_more() {
        let mut source = host.source();
        timer.time(|| {
            let holder = method::hand_over(bench, &mut source)?;
            kernels.consume(queue, holder.held(), source.pattern, true)?;
            queue.finish().map(|()| drop(holder))
        })?;
        kernels.audit_if_full(queue)?;
    }
    if timer.check_is_due() {
        // The timed buffers are gone, so one more is made in the same way.
        let mut source = host.source();
        let holder = method::hand_over(bench, &mut source)?;
        kernels.verify(queue, holder.held(), source.pattern)?;
    }
    kernels.audit(queue)
}
