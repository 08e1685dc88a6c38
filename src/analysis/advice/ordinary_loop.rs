//! Whether advice to work in place holds for an ordinary loop. `in-place` uses wide loads and stores, which hide an
//! uncached mapping; `scalar` is the same with four bytes at a time.

use itertools::Itertools;

use super::{ratio::Ratio, rivals::is_pinned};
use crate::{
    analysis::summary::{Summary, figure, figures_of},
    case::{Flag, Method, Series, Variant},
    units::Bytes,
};

/// The loop's cost shows best at the largest sizes. Several of them make the ratio steadier.
const SIZES_POOLED: usize = 3;
/// How much further behind plain read/write the loop must put a way.
const HARMFUL: f64 = 1.25;

/// A way that an ordinary loop makes slower than plain read/write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlowLoop {
    pub series: Series,
    /// Its time over that of plain read/write, both with such a loop.
    pub factor: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrdinaryLoop {
    Holds,
    Slow(SlowLoop),
    NotMeasured,
}

/// `series` works in place.
pub fn judge(summary: &Summary, series: Series) -> OrdinaryLoop {
    if series.method == Method::ReadWrite && !is_pinned(series) {
        // The host works in ordinary memory.
        return OrdinaryLoop::Holds;
    }
    // A pinned array is the mapping of an `alloc-host-ptr` buffer.
    let same_memory =
        if is_pinned(series) { Series { method: Method::Map, flag: Flag::AllocHostPtr, ..series } } else { series };
    let plain = Series { method: Method::ReadWrite, flag: Flag::None, ..series };
    let scalar_sizes = figures_of(summary, Series { variant: Variant::Scalar, ..same_memory }).map(|(size, _)| size);
    let sizes = scalar_sizes.rev().take(SIZES_POOLED).collect_vec();
    let over_plain = |variant| {
        let at = |series, size: Bytes| figure(summary, Series { variant, ..series }.at(size));
        Ratio::of(sizes.iter().filter_map(|&size| at(same_memory, size).zip(at(plain, size))))
    };

    let Some(scalar) = over_plain(Variant::Scalar) else { return OrdinaryLoop::NotMeasured };
    let behind_anyway = over_plain(Variant::InPlace).map_or(1.0, |wide| wide.estimate.max(1.0));
    if scalar.is_clear() && scalar.estimate > HARMFUL * behind_anyway {
        OrdinaryLoop::Slow(SlowLoop { series, factor: scalar.estimate })
    } else {
        OrdinaryLoop::Holds
    }
}
