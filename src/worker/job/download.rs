//! From the device to the host, of data that a kernel has just written. `map-call` is a download by a host that
//! only glances at what it has mapped.

use itertools::Itertools;

use crate::{
    protocol::Reply,
    worker::{
        bench::Bench,
        host::{Host, Role, Sink},
        memory::Pattern,
        method::{self, Route},
        timer::Timer,
    },
};

pub fn run(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let Bench { queue, kernels, options, .. } = bench;
    let produce = |transfers: &[(&mut Box<dyn Route>, Sink)]| {
        transfers.iter().try_for_each(|(route, sink)| kernels.produce(queue, route.data(), sink.pattern))
    };
    let mut routes: Vec<_> = (0..bench.in_flight()).map(|_| method::route(bench)).try_collect()?;
    let mut host = Host::new(bench, Role::Sink, routes[0].layout())?;
    while timer.wants_more() {
        let mut transfers = routes.iter_mut().zip(host.sinks()).collect_vec();
        if !options.whole_kernel {
            produce(&transfers)?;
            queue.finish()?;
        }
        timer.time_each(transfers.len(), || {
            if options.whole_kernel {
                produce(&transfers)?;
            }
            transfers.iter_mut().try_for_each(|(route, sink)| route.download(queue, sink))?;
            queue.finish()?;
            transfers.iter().for_each(|(_, sink)| sink.conclude());
            Ok(())
        })?;
        timer.note_device_time(queue);
        for (route, mut sink) in transfers {
            if timer.check_is_due() && !sink.keep() {
                // The host read the data where it lay and kept none, so the transfer is made once more. New data
                // shows a cache that is stale only on the first look after a kernel.
                sink.check(false)?;
                sink.pattern = Pattern::random();
                kernels.produce(queue, route.data(), sink.pattern)?;
                route.download(queue, &mut sink)?;
                queue.finish()?;
            }
            sink.check(timer.check_is_due())?;
        }
    }
    Ok(())
}
