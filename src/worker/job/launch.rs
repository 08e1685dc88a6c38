//! A kernel of one work-item, and the wait for it. The case's size only says when in a round it is measured.

use cl3::ext::CL_MEM_READ_WRITE;

use crate::worker::{context::CaseContext, error::Result, memory::Pattern, resources::Buffer, timer::Timer};

pub fn run(case: &CaseContext, timer: &mut Timer) -> Result<()> {
    let (device, queue, kernels) = (case.device, &case.queue, &case.device.kernels);
    let (word, pattern) = (Buffer::new(&device.context, &device.resources, CL_MEM_READ_WRITE, 4)?, Pattern::random());
    kernels.produce(queue, word.data(), pattern)?;
    queue.finish()?;
    while timer.wants_more() {
        timer.time(|| {
            kernels.consume(queue, word.data(), pattern, false)?;
            queue.finish()
        })?;
        kernels.audit_if_full(queue)?;
    }
    kernels.audit(queue)
}
