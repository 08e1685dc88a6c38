//! From a buffer that a kernel has just written to another one, on the same device or on a second.

use crate::{
    case::Job,
    protocol::Reply,
    worker::{bench::Bench, memory::Pattern, method, timer::Timer},
};

pub fn run(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    let (kernels, near) = (bench.kernels, &bench.queue);
    let crosses = bench.series.job == Job::CrossDevice;
    let far = &bench.station.queue(crosses.into(), bench.options.queue)?;
    let mover = method::mover(bench)?;
    let (from, to) = (bench.buffer(bench.series.flag)?, bench.buffer(bench.series.flag)?);
    while timer.wants_more() {
        let mut data = Pattern::random();
        kernels.produce(near, from.data(), data)?;
        near.finish()?;
        timer.time(|| {
            data = mover(far, &from, &to, data)?;
            if crosses {
                // Only a kernel makes sure that the data has reached the other device.
                kernels.consume(far, to.data(), data, false)?;
            }
            far.finish()
        })?;
        timer.note_device_time(far);
        if !crosses {
            kernels.consume(far, to.data(), data, false)?;
            far.finish()?;
        }
        if timer.check_is_due() {
            kernels.verify(far, to.data(), data)?;
        }
        kernels.audit_if_full(far)?;
    }
    kernels.audit(far)
}
