//! An axis fitted to data, as a coordinate of plotters. Each kind of axis takes its ticks from one of plotters' own.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use plotters::coord::{
    combinators::{IntoLogRange, LogCoord},
    ranged1d::{DefaultFormatting, KeyPointHint, Ranged},
    types::{RangedCoordf64, RangedCoordusize},
};

use super::Axis;

/// Its range is never empty or infinite, either of which would hang plotters.
#[derive(Clone)]
pub struct Scale<'a> {
    axis: &'a Axis,
    range: Range<f64>,
}

impl<'a> Scale<'a> {
    pub fn fit(axis: &'a Axis, values: impl Iterator<Item = f64>) -> Self {
        let shown = values.filter(|&value| axis.can_show(value));
        let (least, most) = shown.minmax().into_option().unwrap_or((0.5, 0.5));
        let widened = |least: f64, most: f64, by_at_least: f64| {
            // No measurement lies beyond these bounds, and within them the arithmetic stays finite.
            let [least, most] = [least, most].map(|end| end.clamp(1e-15, 1e15));
            let factor = (most / least).powf(0.04).max(by_at_least);
            least / factor..most * factor
        };
        let range = match axis {
            Axis::Size => widened(least, most, 1.25),
            Axis::Time => widened(least, most, 1.6),
            Axis::Ratio(_) => widened(least.min(0.85), most.max(1.2), 1.2),
            Axis::Bandwidth | Axis::Duration => 0.0..(most * 1.08).clamp(1e-9, 1e15),
            Axis::Percentile => 0.0..1.0 - (1.0 - most.max(0.5)) / 1.3,
            Axis::Steps(labels) => -0.4..labels.len().max(1) as f64 - 0.6,
        };
        Self { axis, range }
    }

    fn ticks(&self, most: usize) -> Vec<f64> {
        let Range { start, end } = self.range;
        let evenly = || RangedCoordf64::from(start..end).key_points(most);
        let powers_of = |base: f64, range: Range<f64>| LogCoord::from(range.log_scale().base(base)).key_points(most);
        match self.axis {
            Axis::Bandwidth | Axis::Duration => evenly(),
            Axis::Ratio(_) if end / start < 5.0 => evenly(),
            Axis::Ratio(_) => powers_of(2.0, start..end),
            // One size, or a few close together, may have no power of two near them.
            Axis::Size if end / start < 2.0 => vec![(start * end).sqrt()],
            Axis::Size => powers_of(2.0, start..end),
            // Plotters has either whole decades or every tenth of one: too few ticks, or too many.
            Axis::Time if end / start < 300.0 => {
                iproduct!(powers_of(10.0, start / 10.0..end), [1.0, 2.0, 5.0]).map(|(a, b)| a * b).collect()
            }
            Axis::Time => powers_of(10.0, start..end),
            Axis::Percentile => vec![0.0, 0.5, 0.9, 0.99, 0.999, 0.9999],
            Axis::Steps(labels) => {
                let indices = RangedCoordusize::from(0..labels.len().max(2) - 1).key_points(most);
                indices.into_iter().map(|index| index as f64).collect()
            }
        }
    }
}

impl Ranged for Scale<'_> {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let Range { start, end } = self.range;
        let [start, end, at] = [start, end, value.clamp(start, end)].map(|value| self.axis.position(value));
        RangedCoordf64::from(start..end).map(&at, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.ticks(hint.max_num_points()).into_iter().filter(|tick| self.range.contains(tick)).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}
