//! How the machine itself moved between the two sides, which is not the driver's doing.

use std::collections::HashMap;

use itertools::Itertools;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::{
    Direction, Rules,
    curve::{Curve, Unit},
};
use crate::{case::Series, units::Bytes};

/// A busy machine slows transfers more than it slows `memcpy`, which wakes no thread and shares no cache with one.
pub const DRIFT_OF_TRANSFERS: f64 = 1.5;
/// The share of series that must have moved with the control. Some, such as a GPU's own copies, need not follow the host.
const NEARLY_ALL: f64 = 0.9;

/// It is empty where drift is not allowed for.
pub struct Drift(HashMap<Bytes, AtSize>);

struct AtSize {
    control: f64,
    /// The shifts that nearly all series lie above, and below.
    floor: f64,
    ceiling: f64,
}

impl Drift {
    pub fn new(curves: &[Curve], rules: &Rules) -> Self {
        let drifting = curves.iter().filter(|curve| curve.unit != Unit::Pair && !rules.whole_system);
        let (control, others): (Vec<_>, Vec<_>) = drifting.partition(|curve| curve.series == Series::CONTROL);
        let mut others = others.into_iter().flat_map(Curve::shifts_by_size).into_group_map();
        let sizes = control.into_iter().flat_map(Curve::shifts_by_size).filter_map(|(size, control)| {
            let mut shifts = Data::new(others.remove(&size)?);
            Some((
                size,
                AtSize { control, floor: shifts.quantile(1.0 - NEARLY_ALL), ceiling: shifts.quantile(NEARLY_ALL) },
            ))
        });
        Self(sizes.collect())
    }

    /// How far host memory moved in this direction, or zero.
    pub fn of_host(&self, sizes: &[Bytes], direction: Direction) -> f64 {
        // `max` passes over the NaN of no control.
        self.mean(sizes, |at| direction.along(at.control)).max(0.0)
    }

    /// The most of a shift that the machine may explain. It is negative where the machine surely hid some, since host
    /// memory and nearly all series moved the other way.
    pub fn allowance(&self, sizes: &[Bytes], direction: Direction) -> f64 {
        let (opposite, of_series) = match direction {
            Direction::Slower => (Direction::Faster, self.mean(sizes, |at| -at.ceiling)),
            Direction::Faster => (Direction::Slower, self.mean(sizes, |at| at.floor)),
        };
        DRIFT_OF_TRANSFERS * self.of_host(sizes, direction) - self.of_host(sizes, opposite).min(of_series).max(0.0)
    }

    fn mean(&self, sizes: &[Bytes], shift: impl Fn(&AtSize) -> f64) -> f64 {
        sizes.iter().filter_map(|size| self.0.get(size)).map(shift).mean()
    }
}
