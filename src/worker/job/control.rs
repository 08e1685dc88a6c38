//! The controls, which never go through the driver.

use itertools::Itertools;

use crate::{
    case::Method,
    worker::{context::CaseContext, error::Result, host::Host, memory::Layout, resources::Role, timer::Timer},
};

pub fn run(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let threads = &case.device.threads;
    if case.series.method == Method::Wake {
        while timer.wants_more() {
            timer.time(|| {
                threads.wake_one();
                Ok(())
            })?;
        }
        Ok(())
    } else if case.series.method.facts().uses_threads {
        copy(case, timer, |from, to| threads.copy(from, to))
    } else {
        copy(case, timer, |from, to| to.copy_from_slice(from))
    }
}

/// From one array to another.
fn copy(case: &CaseContext, timer: &mut Timer, copy: impl Fn(&[u8], &mut [u8])) -> Result<()> {
    let mut from = Host::new(case, Role::Source, Layout::dense())?;
    let mut to = Host::new(case, Role::Sink, Layout::dense())?;
    while timer.wants_more() {
        let mut copies = from.sources().into_iter().zip(to.sinks()).collect_vec();
        timer.time_each(copies.len(), || {
            copies.iter_mut().for_each(|(source, sink)| copy(source.array(), sink.array()));
            Ok(())
        })?;
        for (source, sink) in copies {
            sink.keeping(source.pattern).check(timer.check_is_due())?;
        }
    }
    Ok(())
}
