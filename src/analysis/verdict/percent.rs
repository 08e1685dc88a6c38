//! A ratio of two times, as people write it.

use std::str::FromStr;

use anyhow::{Context, Error, Result};
use serde::Serialize;

/// By how much one time exceeds another.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, derive_more::Display)]
#[display("{_0:.*}%", usize::from(_0.abs() < 9.95 && _0.fract() != 0.0))]
pub struct Percent(pub f64);

impl Percent {
    /// From the logarithm of the ratio.
    pub fn of(logarithm: f64) -> Self {
        Self(100.0 * logarithm.exp_m1())
    }

    pub fn logarithm(self) -> f64 {
        (self.0 / 100.0).ln_1p()
    }
}

impl FromStr for Percent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().trim_end_matches('%').trim_end().parse().ok();
        number.filter(|number| (0.0..=1e6).contains(number)).map(Self).context("give a percentage such as 5 or 2.5%")
    }
}
