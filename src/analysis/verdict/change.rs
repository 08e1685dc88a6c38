//! A range of sizes at which a series changed.

use std::{cmp::Ordering, ops::RangeInclusive};

use serde::Serialize;

use super::Percent;
use crate::{case::Series, units::Bytes};

/// Neighbouring sizes of one series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Span {
    pub series: Series,
    pub from_bytes: Bytes,
    pub to_bytes: Bytes,
}

impl Span {
    pub fn sizes(self) -> RangeInclusive<Bytes> {
        self.from_bytes..=self.to_bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Direction {
    Slower,
    Faster,
}

impl Direction {
    /// A shift of logarithms, with the sign that makes it positive in this direction.
    pub(super) fn along(self, shift: f64) -> f64 {
        if self == Self::Slower { shift } else { -shift }
    }
}

/// What is judged of a case in each round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The median transfer's time.
    Time,
    /// The CPU time, over the wall time.
    Cpu,
    /// The slowest transfer's time, over the median's.
    Stall,
}

impl Measure {
    pub const ALL: [Self; 3] = [Self::Time, Self::Cpu, Self::Stall];
}

/// Each percentage is the longer time over the shorter, so 100% slower is undone by 100% faster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub span: Span,
    pub measure: Measure,
    pub direction: Direction,
    /// Without the part that the controls explain.
    pub percent: Percent,
    /// The 95% interval.
    pub percent_low: Percent,
    pub percent_high: Percent,
    /// With that part.
    pub measured_percent: Percent,
    /// The size that changed most.
    pub peak_bytes: Bytes,
    pub peak_percent: Percent,
    /// Whether a slower kernel launch accounts for it.
    pub explained_by_launch: bool,
    /// The largest change that any part of the range has, at the verdict's own error rate.
    #[serde(skip)]
    pub certain_percent: Percent,
    /// The lower end of the interval over the range's largest sizes.
    #[serde(skip)]
    pub percent_low_at_end: Percent,
    #[serde(skip)]
    pub t_statistic: f64,
}

impl Change {
    /// Slowdowns before speed-ups, times before the other measures, and the largest of each first.
    pub fn worst_first(&self, other: &Self) -> Ordering {
        let kind = |change: &Self| (change.direction, change.measure);
        kind(self).cmp(&kind(other)).then(other.percent.0.total_cmp(&self.percent.0)).then(self.span.cmp(&other.span))
    }

    /// A mean over the range must not hide a part that is beyond the limit.
    pub fn is_within(&self, limit: Percent) -> bool {
        self.percent <= limit && self.certain_percent <= limit
    }
}
