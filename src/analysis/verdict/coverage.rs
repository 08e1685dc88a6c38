//! How much of the baseline a comparison has really examined.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Percent, Sensitivity};
use crate::case::{Case, Series};

/// A comparison that could have missed this slowdown in many series gives no verdict.
pub const BLIND: Percent = Percent(100.0);

/// Whether the slowdown would have shown in nine series in ten.
pub fn sees_enough(seen: usize, all: usize) -> bool {
    10 * seen >= 9 * all
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// How many series have figures on the old side, without those whose loss is accepted.
    pub baseline_series: usize,
    /// clbandwidth measured these in different ways on the two sides.
    pub left_out: Vec<Series>,
    /// Under half of their sizes were judged.
    pub missing: Vec<Series>,
    /// The slowdown that must be seen could hide in their noise.
    pub noisy: Vec<Series>,
}

impl Coverage {
    /// `baseline` is in order.
    pub(super) fn of(
        baseline: &[Case],
        revised: &BTreeSet<Series>,
        judged: &BTreeSet<Case>,
        sensitivity: &[Sensitivity],
        limit: Percent,
    ) -> Self {
        let detectable: BTreeMap<_, _> = sensitivity.iter().map(|it| (it.series, it.whole_series_percent)).collect();
        let mut coverage = Self::default();
        for cases in baseline.chunk_by(|a, b| a.series == b.series) {
            let series = cases[0].series;
            coverage.baseline_series += 1;
            if revised.contains(&series) {
                coverage.left_out.push(series);
            } else if 2 * cases.iter().filter(|case| judged.contains(case)).count() < cases.len() {
                coverage.missing.push(series);
            } else if detectable.get(&series).is_some_and(|&percent| percent > limit) {
                coverage.noisy.push(series);
            }
        }
        coverage
    }

    pub fn leaves_out_most(&self) -> bool {
        2 * self.left_out.len() > self.baseline_series
    }

    /// How many series could have been judged.
    pub fn comparable(&self) -> usize {
        self.baseline_series - self.left_out.len()
    }

    pub fn is_blind(&self) -> bool {
        !sees_enough(self.comparable() - self.missing.len() - self.noisy.len(), self.comparable())
    }
}
