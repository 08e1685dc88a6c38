//! How the machine itself moved between the two sides, which is not the driver's doing.

use std::collections::HashMap;

use itertools::Itertools;
use statrs::statistics::{Data, Median, Statistics};

use super::Direction;
use crate::{
    case::{Case, Method, Series},
    units::Bytes,
};

/// A busy machine slows transfers more than it slows `memcpy`, which wakes no thread and shares no cache with one.
pub const DRIFT_OF_TRANSFERS: f64 = 1.5;
/// Busy cores have made the threaded methods up to twice as slow. More than that is put down to the driver.
const MOST_DRIFT_OF_CORES: f64 = std::f64::consts::LN_2;

pub struct Drift {
    shifts: HashMap<Series, HashMap<Bytes, f64>>,
    /// Of all series but the control.
    medians: HashMap<Bytes, f64>,
}

impl Drift {
    /// From the shift of each case that drift is to be allowed for.
    pub fn new(shifts: Vec<(Case, f64)>) -> Self {
        let transfers = shifts.iter().filter(|(case, _)| case.series != Series::CONTROL);
        let by_size = transfers.map(|&(case, shift)| (case.size, shift)).into_group_map();
        let by_series = shifts.into_iter().map(|(case, shift)| (case.series, (case.size, shift)));
        Self {
            shifts: by_series.into_grouping_map().collect(),
            medians: by_size.into_iter().map(|(size, shifts)| (size, Data::new(shifts).median())).collect(),
        }
    }

    /// The most of a series' shift that the machine may explain.
    pub fn allowance(&self, series: Series, sizes: &[Bytes], direction: Direction) -> f64 {
        (DRIFT_OF_TRANSFERS * self.of_host(series, sizes, direction)).max(self.of_cores(series, sizes, direction))
    }

    /// The best guess for a case: the median transfer, as far as the controls bear it out. It decides no verdict.
    pub fn likely(&self, Case { series, size }: Case) -> f64 {
        let [up, down] = [Direction::Slower, Direction::Faster].map(|way| self.allowance(series, &[size], way));
        self.medians.get(&size).map_or(0.0, |median| median.clamp(-down, up))
    }

    fn of_host(&self, series: Series, sizes: &[Bytes], direction: Direction) -> f64 {
        if series == Series::CONTROL { 0.0 } else { self.moved(Series::CONTROL, sizes, direction) }
    }

    /// One thread's `memcpy` does not show whether the other cores were free. For one threaded method, the other does.
    fn of_cores(&self, series: Series, sizes: &[Bytes], direction: Direction) -> f64 {
        let Some(other) = other_threaded(series.method) else { return 0.0 };
        let threaded = sizes.iter().copied().filter(|&size| size >= Bytes::mib(2)).collect_vec();
        let witnesses = self.shifts.keys().filter(|series| series.method == other);
        let moved = witnesses.map(|&witness| self.moved(witness, &threaded, direction)).fold(0.0, f64::max);
        moved.min(MOST_DRIFT_OF_CORES) * threaded.len() as f64 / sizes.len() as f64
    }

    /// How far a series moved in this direction over these sizes, or zero.
    fn moved(&self, series: Series, sizes: &[Bytes], direction: Direction) -> f64 {
        let shift = sizes.iter().filter_map(|size| self.shifts.get(&series)?.get(size)).mean();
        // `max` passes over the NaN of a series that was not measured.
        direction.along(shift).max(0.0)
    }
}

/// Whether a series can tell of the machine's drift.
pub fn is_control(series: Series) -> bool {
    series == Series::CONTROL || other_threaded(series.method).is_some()
}

fn other_threaded(method: Method) -> Option<Method> {
    match method {
        Method::Staged => Some(Method::MapParallel),
        Method::MapParallel => Some(Method::Staged),
        _ => None,
    }
}
