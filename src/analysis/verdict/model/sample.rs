//! One measured value, with the state of the machine beside it.

use derive_more::{Add, Div, Sub, Sum};
use glam::DVec4;

/// A logarithm, and those that were measured with it.
#[derive(Clone, Copy, Debug, Default, Add, Sub, Div, Sum)]
pub struct Sample {
    pub log: f64,
    /// Three controls, and last the typical series. One that is missing is constant.
    pub machine: DVec4,
}
