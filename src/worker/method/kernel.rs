//! A vectorised copy kernel.

use super::{copy, transfer::*};
use crate::setup::DeviceKind;

/// On a CPU a kernel costs more to launch than a copy, and earns that back only by taking more cores.
const WORTH_A_KERNEL_ON_A_CPU: usize = 2 << 20;

pub fn device_copy<'a>(case: &'a CaseContext) -> Result<DeviceCopy<'a>> {
    let device = case.device;
    let gains_cores = case.size >= WORTH_A_KERNEL_ON_A_CPU && device.threads.tuning.threads > 1;
    if device.description.kind == DeviceKind::Cpu && !gains_cores {
        return copy::device_copy(case);
    }
    Ok(Box::new(|queue, from, to, data| device.kernels.copy(queue, from.data(), &to.mem).map(|()| data)))
}
