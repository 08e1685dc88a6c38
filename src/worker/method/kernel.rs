//! A vectorised copy kernel.

use super::route::*;

pub fn mover<'a>(bench: &'a Bench) -> Mover<'a> {
    Box::new(|queue, from, to, data| bench.kernels.copy(queue, from.data(), &to.mem).map(|()| data))
}
