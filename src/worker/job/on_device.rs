//! From a buffer that a kernel has just written to another one, on the same device or on a second.

use crate::{
    case::Job,
    worker::{context::CaseContext, error::Result, memory::Pattern, method, timer::Timer},
};

pub fn run(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let (kernels, near) = (&case.device.kernels, &case.queue);
    let crosses = case.series.job == Job::CrossDevice;
    let far = &case.device.queue(crosses.into(), case.options.queue)?;
    let copy = method::device_copy(case)?;
    let (from, to) = (case.buffer(case.series.flag)?, case.buffer(case.series.flag)?);
    while timer.wants_more() {
        let mut data = Pattern::random();
        kernels.produce(near, from.data(), data)?;
        near.finish()?;
        timer.time(|| {
            data = copy(far, &from, &to, data)?;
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
