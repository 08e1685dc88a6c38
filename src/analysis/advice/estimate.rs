//! The answer for any size. It is piecewise linear, so that a page can look it up without any logic of its own.

use itertools::Itertools;
use serde::Serialize;

use super::{choice::Choice, contest::Contest};
use crate::{
    analysis::summary::{Figure, figures_in, figures_of},
    case::{LARGEST_SIZE, Series},
    units::{Bytes, Seconds},
};

/// A time as a straight line in the size.
#[derive(Clone, Copy, Debug, Serialize, derive_more::Sub)]
pub struct Linear {
    fixed: f64,
    per_byte: f64,
}

/// Sizes, both ends included, over which the choice is the same and each time is one straight line.
#[derive(Clone, Debug)]
pub struct Segment<'c> {
    pub from: Bytes,
    pub to: Bytes,
    pub choice: &'c Choice,
    pub seconds: Linear,
    pub cpu: Linear,
    /// The time and the CPU time of the baseline, where that works and was measured at the same sizes.
    pub baseline: Option<(Linear, Linear)>,
    /// The measured sizes that it rests on: the two around it, or the nearer end twice.
    pub basis: (Bytes, Bytes),
}

/// A segment at one size.
#[derive(Clone, Debug)]
pub struct Estimate<'c> {
    pub size: Bytes,
    pub seconds: Seconds,
    pub cpu: Seconds,
    pub baseline_seconds: Option<Seconds>,
    pub baseline_cpu: Option<Seconds>,
    pub segment: Segment<'c>,
}

impl Linear {
    pub fn at(self, size: Bytes) -> Seconds {
        Seconds(self.fixed + self.per_byte * size.0 as f64)
    }
}

impl Segment<'_> {
    pub fn is_extrapolated(&self) -> bool {
        self.from < self.basis.0 || self.to > self.basis.1
    }
}

impl Contest<'_> {
    /// They cover every size that a transfer may have.
    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.starts().into_iter().tuple_windows().map(|(from, next)| self.segment(from, next - Bytes(1)))
    }

    pub fn estimate(&self, size: Bytes) -> Option<Estimate<'_>> {
        let (from, next) =
            self.starts().into_iter().tuple_windows().find(|&(from, next)| (from..next).contains(&size))?;
        let segment = self.segment(from, next - Bytes(1));
        let (baseline_seconds, baseline_cpu) =
            segment.baseline.map(|(time, cpu)| (time.at(size), cpu.at(size))).unzip();
        let (seconds, cpu) = (segment.seconds.at(size), segment.cpu.at(size));
        Some(Estimate { size, seconds, cpu, baseline_seconds, baseline_cpu, segment })
    }

    /// Where each segment starts, and where one more would.
    fn starts(&self) -> Vec<Bytes> {
        let choices = self.choices().iter();
        let last_measured = choices.clone().filter_map(|choice| figures_of(self.summary, choice.series).next_back());
        let after = last_measured.map(|(size, _)| size).chain([LARGEST_SIZE]).map(|size| size + Bytes(1));
        let starts = choices.map(|choice| choice.from).chain(self.sizes.iter().copied()).chain(after).chain([Bytes(1)]);
        starts.sorted().dedup().collect()
    }

    fn segment(&self, from: Bytes, to: Bytes) -> Segment<'_> {
        let choice = self.choice_at(from);
        let (seconds, cpu, basis) = self.lines(choice.series, from).expect("a choice has a figure");
        let baseline = self.working_baseline().and_then(|baseline| self.lines(baseline, from));
        // At a measured size the line's far end does not matter.
        let is_comparable =
            |other: (Bytes, Bytes)| other == basis || (from == to && other.0 == from && basis.0 == from);
        let baseline = baseline.filter(|&(.., other)| is_comparable(other)).map(|(seconds, cpu, _)| (seconds, cpu));
        Segment { from, to, choice, seconds, cpu, baseline, basis }
    }

    /// The time, the CPU time and their basis, from `size` to the next measured one. Below the smallest size the
    /// fixed cost rules, and above the largest the bandwidth.
    fn lines(&self, series: Series, size: Bytes) -> Option<(Linear, Linear, (Bytes, Bytes))> {
        let below = figures_in(self.summary, series, Bytes(0)..=size).next_back();
        let above = figures_in(self.summary, series, size + Bytes(1)..=Bytes(u64::MAX)).next();
        let (low, high) = (below.or(above)?, above.or(below)?);
        let line = |time: fn(&Figure) -> Seconds| {
            let per_byte = match (below, above) {
                (Some(_), Some(_)) => (time(high.1) - time(low.1)).0 / (high.0 - low.0).0 as f64,
                (Some(_), None) => time(low.1).0 / low.0.0 as f64,
                (None, _) => 0.0,
            };
            Linear { fixed: time(low.1).0 - per_byte * low.0.0 as f64, per_byte }
        };
        Some((line(|figure| figure.seconds), line(Figure::cpu), (low.0, high.0)))
    }
}
