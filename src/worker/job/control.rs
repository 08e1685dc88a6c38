//! `memcpy` from one array to another, with no driver involved.

use itertools::Itertools;

use crate::{
    protocol::Reply,
    worker::{
        bench::Bench,
        host::{Host, Role},
        memory::Layout,
        timer::Timer,
    },
};

pub fn run(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let mut from = Host::new(bench, Role::Source, Layout::dense())?;
    let mut to = Host::new(bench, Role::Sink, Layout::dense())?;
    while timer.wants_more() {
        let mut copies = from.sources().into_iter().zip(to.sinks()).collect_vec();
        timer.time_each(copies.len(), || {
            copies.iter_mut().for_each(|(source, sink)| source.put(0, sink.array()));
            Ok(())
        })?;
        for (source, mut sink) in copies {
            sink.pattern = source.pattern;
            sink.check(timer.check_is_due())?;
        }
    }
    Ok(())
}
