//! How strongly a series follows the machine, fitted to how both vary from round to round.

use derive_more::{Add, Sub};
use glam::{DMat4, DVec4};

use super::{sample::Sample, shift::LEAST_VARIANCE};

/// Before any data, a slope on a control is taken to be zero give or take 0.3, and that on the typical series give or
/// take 1. This keeps the fit defined where controls are missing or move together.
const PRIOR_PRECISION: DVec4 = DVec4::new(11.0, 11.0, 11.0, 1.0);

/// Sums over sizes, from which the slopes over those sizes follow. Products are of deviations from each side's mean,
/// and each size is weighted by the inverse of its variance.
#[derive(Clone, Copy, Debug, Add, Sub)]
pub struct Moments {
    machine_by_machine: DMat4,
    machine_by_log: DVec4,
    degrees_of_freedom: f64,
    /// Of a round's logarithm.
    pub variance: f64,
}

impl Moments {
    pub const ZERO: Self =
        Self { machine_by_machine: DMat4::ZERO, machine_by_log: DVec4::ZERO, degrees_of_freedom: 0.0, variance: 0.0 };

    /// Of one size.
    pub fn of(sides: &[Vec<Sample>]) -> Self {
        let (mut sums, mut squares) = (Self::ZERO, 0.0);
        for samples in sides {
            let mean = samples.iter().copied().sum::<Sample>() / samples.len() as f64;
            for Sample { log, machine } in samples.iter().map(|&sample| sample - mean) {
                let [a, b, c, d] = machine.to_array().map(|value| machine * value);
                sums.machine_by_machine += DMat4::from_cols(a, b, c, d);
                sums.machine_by_log += machine * log;
                squares += log * log;
            }
            sums.degrees_of_freedom += samples.len() as f64 - 1.0;
        }
        let variance = (squares / sums.degrees_of_freedom).max(LEAST_VARIANCE);
        Self {
            machine_by_machine: sums.machine_by_machine / variance,
            machine_by_log: sums.machine_by_log / variance,
            variance,
            ..sums
        }
    }

    /// The slope on the typical series alone, if there is one.
    pub fn slope_on_typical(&self) -> Option<f64> {
        Some(self.machine_by_log.w / self.machine_by_machine.w_axis.w).filter(|slope| slope.is_finite())
    }

    pub fn without_typical(mut self) -> Self {
        let mask = DMat4::from_diagonal(DVec4::ONE.with_w(0.0));
        self.machine_by_machine = mask * self.machine_by_machine * mask;
        self.machine_by_log.w = 0.0;
        self
    }
}

pub struct Slopes {
    pub values: DVec4,
    covariance: DMat4,
    /// The share of the variance that they leave.
    pub unexplained: f64,
}

impl Slopes {
    /// By weighted least squares.
    pub fn fit(moments: &Moments) -> Self {
        let inverse = (moments.machine_by_machine + DMat4::from_diagonal(PRIOR_PRECISION)).inverse();
        let values = inverse * moments.machine_by_log;
        let unexplained = (1.0 - values.dot(moments.machine_by_log) / moments.degrees_of_freedom).max(LEAST_VARIANCE);
        Self { values, covariance: inverse * unexplained, unexplained }
    }

    /// Of the shift that they predict from this one of the machine.
    pub fn variance_at(&self, machine: DVec4) -> f64 {
        machine.dot(self.covariance * machine).max(0.0)
    }
}
