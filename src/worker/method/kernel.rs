//! A vectorised copy kernel.

use super::{copy, route::*};
use crate::setup::DeviceKind;

pub fn mover<'a>(bench: &'a Bench) -> Mover<'a> {
    // On a CPU a kernel costs more to launch than a copy, and earns that back only by taking more cores.
    if bench.stock.device.kind == DeviceKind::Cpu && bench.stock.crew.threads_for(bench.size) == 1 {
        return copy::mover(bench);
    }
    Box::new(|queue, from, to, data| bench.kernels.copy(queue, from.data(), &to.mem).map(|()| data))
}
