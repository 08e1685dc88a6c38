//! How the machine itself moved between the two sides, which is not the driver's doing.

use std::collections::HashMap;

use itertools::Itertools;
use statrs::statistics::{Data, Median, Statistics};

use super::Direction;
use crate::{
    case::{Case, Series},
    units::Bytes,
};

/// A busy machine slows transfers more than it slows `memcpy`, which wakes no thread and shares no cache with one.
pub const DRIFT_OF_TRANSFERS: f64 = 1.5;

pub struct Drift {
    control: HashMap<Bytes, f64>,
    /// Of all other series.
    median: HashMap<Bytes, f64>,
}

impl Drift {
    /// From the shift of each case that drift is to be allowed for.
    pub fn new(shifts: impl Iterator<Item = (Case, f64)>) -> Self {
        let (control, others): (Vec<_>, Vec<_>) = shifts.partition(|(case, _)| case.series == Series::CONTROL);
        let by_size = |(case, shift): (Case, f64)| (case.size, shift);
        let others = others.into_iter().map(by_size).into_group_map();
        Self {
            control: control.into_iter().map(by_size).collect(),
            median: others.into_iter().map(|(size, shifts)| (size, Data::new(shifts).median())).collect(),
        }
    }

    /// How far host memory moved in this direction over these sizes, or zero.
    pub fn of_host(&self, sizes: &[Bytes], direction: Direction) -> f64 {
        // `max` passes over the NaN of no control.
        direction.along(sizes.iter().filter_map(|size| self.control.get(size)).mean()).max(0.0)
    }

    /// The best guess for a transfer: the median series, as far as host memory bears it out. It decides no verdict.
    pub fn of_transfers(&self, size: Bytes) -> f64 {
        let [up, down] =
            [Direction::Slower, Direction::Faster].map(|it| DRIFT_OF_TRANSFERS * self.of_host(&[size], it));
        self.median.get(&size).map_or(0.0, |median| median.clamp(-down, up))
    }
}
