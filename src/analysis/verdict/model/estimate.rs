//! How much of a shift is the driver's, and how much the machine's.
//!
//! Slopes that are fitted to rounds come out too small, since a control is noisy too. The median of all other series is
//! a far less noisy gauge of the machine, but it goes through the driver. So its shift counts only as far as the
//! controls moved too, and they alone limit what can be put down to the machine.

use std::ops::Range;

use glam::{BVec3, DVec3};

use super::{
    shift::Shift,
    slopes::Slopes,
    table::{Samples, Table},
};
use crate::analysis::verdict::Direction;

/// The steepest slope of a transfer on a control. A busy machine slows transfers more than it slows `memcpy`.
const STEEPEST: f64 = 1.5;
/// The typical series agrees with the controls if it lies within this many standard errors of what they allow.
const AGREEMENT: f64 = 2.0;
/// The relative error of a slope, when it is carried from rounds over to whole runs.
const SLOPE_ERROR: f64 = 0.1;
/// Slopes are fitted to at least this many neighbouring sizes.
const SIZES_FOR_SLOPES: usize = 8;
/// The spread of a range is judged by that of its neighbours if there are this many.
const SIZES_FOR_SCALE: usize = 4;

#[derive(Clone, Debug)]
pub struct Estimate {
    /// The shift as it was measured.
    pub measured: f64,
    /// The shift less what the slopes explain, with the variance that the rounds give it.
    pub net: Shift,
    /// What that variance should be proportional to, from the spread at neighbouring sizes.
    pub scale: f64,
    /// The variance that the slopes' own error adds.
    slope_variance: f64,
    /// How much slower and how much faster the machine may have been than the slopes say.
    unexplained: [f64; 2],
}

impl Estimate {
    /// `following` is how strongly most series follow the typical one in their rounds: 1 if wholly, and 0 if not at all.
    pub fn of(table: &Table, sizes: &Range<usize>, following: f64) -> Option<Self> {
        let samples = table.samples(sizes)?;
        let neighbours = widen(sizes, table.sizes());
        let moments = table.moments(&neighbours);
        let scale = if neighbours.len() >= SIZES_FOR_SCALE { moments.variance / neighbours.len() as f64 } else { 1.0 };
        let own = samples.shift(|sample| sample.log);
        if !table.controls.any() {
            return Some(Self { measured: own.mean, net: own, scale, slope_variance: 0.0, unexplained: [0.0; 2] });
        }

        let controls = Controls::of(&samples, table.controls);
        let typical = table.has_typical.then(|| samples.shift(|sample| sample.machine.w));
        let typical = typical.filter(|&typical| controls.agree_with(typical));
        let slopes = Slopes::fit(&if typical.is_some() { moments } else { moments.without_typical() });
        let machine = samples.difference().machine.with_w(typical.map_or(0.0, |it| controls.bear_out(it.mean)));
        let explained = slopes.values.dot(machine);

        // A series that is steadier than its gauge cannot be following it fully.
        let reach = (own.variance / typical.unwrap_or(controls.mean).variance).sqrt().min(1.0);
        let (slower, faster) = match typical {
            Some(typical) => (typical.mean - following * machine.w, following * machine.w - typical.mean),
            None => (controls.most - explained, explained - controls.least),
        };
        let residual = samples.shift(|sample| sample.log - slopes.values.dot(sample.machine));
        Some(Self {
            measured: own.mean,
            net: Shift { mean: own.mean - explained, ..residual },
            scale: if neighbours.len() >= SIZES_FOR_SCALE { scale * slopes.unexplained } else { scale },
            slope_variance: slopes.variance_at(machine) + (SLOPE_ERROR * explained).powi(2),
            unexplained: [slower, faster].map(|shift| reach * shift.max(0.0)),
        })
    }

    /// The least that the driver did in this direction, as a positive shift.
    pub fn of_driver(&self, direction: Direction) -> Shift {
        let mean = direction.along(self.net.mean) - self.unexplained[direction as usize];
        Shift { mean, variance: self.net.variance + self.slope_variance, ..self.net }
    }

    /// The most of a slowdown that could be taken for the machine's.
    pub fn most_hidden(&self) -> f64 {
        self.unexplained.iter().sum()
    }
}

/// How the controls shifted over some sizes.
struct Controls {
    /// Weighted towards the steadier ones.
    mean: Shift,
    /// The shifts of a transfer that they allow. Zero is always among them.
    least: f64,
    most: f64,
}

impl Controls {
    fn of(samples: &Samples, measured: BVec3) -> Self {
        // Waking a thread can swing tenfold more than any transfer does. So a control that is noisier than the first is
        // scaled down to it.
        let errors = DVec3::from_array([0, 1, 2].map(|index| samples.shift(|it| it.machine[index]).standard_error()));
        let scales = DVec3::select(measured, (errors.x / errors).min(DVec3::ONE), DVec3::ZERO);
        let weights = scales * scales / scales.length_squared();
        let shifts = scales * samples.difference().machine.truncate();
        Self {
            mean: samples.shift(|sample| weights.dot(sample.machine.truncate())),
            least: STEEPEST * shifts.min_element().min(0.0),
            most: STEEPEST * shifts.max_element().max(0.0),
        }
    }

    fn agree_with(&self, typical: Shift) -> bool {
        let error = AGREEMENT * typical.standard_error().hypot(STEEPEST * self.mean.standard_error());
        (self.least - error..=self.most + error).contains(&typical.mean)
    }

    /// The part of the typical series' shift that they confirm.
    fn bear_out(&self, typical: f64) -> f64 {
        let limit = STEEPEST * self.mean.mean;
        typical.clamp(limit.min(0.0), limit.max(0.0))
    }
}

fn widen(sizes: &Range<usize>, all: usize) -> Range<usize> {
    let width = sizes.len().max(SIZES_FOR_SLOPES).min(all);
    let start = sizes.start.saturating_sub((width - sizes.len()) / 2).min(all - width);
    start..start + width
}
