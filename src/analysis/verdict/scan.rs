//! Testing every series at once, and naming the sizes at which it changed (docs/verdicts.md).

use std::{cmp::Ordering, ops::Range};

use itertools::Itertools;
use serde::Serialize;
use statrs::statistics::Statistics;

use super::{
    Percent, Rules, Span,
    curve::{Curve, Unit},
    drift::Drift,
    shift::{Shift, contends, holm, level_among, moderate},
    step::{self, overlap},
};
use crate::{case::Series, units::Bytes};

/// The chance of any false alarm in one verdict.
pub const LEVEL: f64 = 0.01;
/// Regressions come in ranges, so this many neighbouring sizes are tested together too.
pub const WINDOW: usize = 4;
/// A slowdown "would have shown" if it is missed no more often than this.
const MISSED: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Direction {
    Slower,
    Faster,
}

impl Direction {
    pub(super) fn along(self, shift: f64) -> f64 {
        if self == Self::Slower { shift } else { -shift }
    }
}

/// Each percentage is the longer time over the shorter, so 100% slower is undone by 100% faster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub span: Span,
    pub direction: Direction,
    pub percent: Percent,
    /// The 95% interval.
    pub percent_low: Percent,
    pub percent_high: Percent,
    /// The size that changed most.
    pub peak_bytes: Bytes,
    pub peak_percent: Percent,
    /// The t statistic.
    #[serde(skip)]
    pub sureness: f64,
}

impl Change {
    /// Slowdowns before speed-ups, and the largest of each first.
    pub fn worst_first(&self, other: &Self) -> Ordering {
        self.direction.cmp(&other.direction).then(other.percent.0.total_cmp(&self.percent.0))
    }
}

/// The smallest slowdown that would have shown at any [`WINDOW`] neighbouring sizes of a series.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    pub series: Series,
    pub percent: Percent,
}

pub struct Scan<'a> {
    curves: &'a [Curve],
    tests: Vec<Test>,
    drift: Drift,
    level: f64,
}

struct Test {
    curve: usize,
    sizes: Range<usize>,
    shift: Shift,
}

impl<'a> Scan<'a> {
    pub fn new(curves: &'a [Curve], rules: &Rules, level: f64) -> Self {
        let tests = curves.iter().enumerate().flat_map(|(index, curve)| {
            tested_ranges(curve.sizes.len())
                .filter_map(move |sizes| Some(Test { curve: index, shift: curve.shift(sizes.clone())?, sizes }))
        });
        let tests = tests.collect_vec();
        let drifting = tests.iter().filter_map(|test| {
            let curve = &curves[test.curve];
            let counts = test.sizes.len() == 1 && curve.unit != Unit::Pair && !rules.whole_system;
            counts.then(|| (curve.series.at(curve.sizes[test.sizes.start]), test.shift.mean))
        });
        let drift = Drift::new(drifting.collect());
        let mut scan = Self { curves, tests, drift, level };
        scan.borrow_spread();
        scan
    }

    /// A few rounds or runs say little about their own spread, so each test leans on those of the other series at the
    /// same sizes.
    fn borrow_spread(&mut self) {
        let kind = |test: &&mut Test| {
            let curve = &self.curves[test.curve];
            (curve.unit, &curve.sizes[test.sizes.clone()])
        };
        for alike in self.tests.iter_mut().into_group_map_by(kind).into_values() {
            moderate(alike.into_iter().map(|test| &mut test.shift).collect());
        }
    }

    /// What a shift must exceed: the user's margin, and what the machine explains if a control moved the same way.
    fn bar(&self, curve: &Curve, sizes: Range<usize>, direction: Direction) -> f64 {
        curve.margin.logarithm() + self.drift.allowance(curve.series, &curve.sizes[sizes], direction)
    }

    fn chance(&self, test: &Test, direction: Direction) -> f64 {
        let bar = self.bar(&self.curves[test.curve], test.sizes.clone(), direction);
        test.shift.chance_of(direction.along(test.shift.mean) - bar)
    }

    /// Largest first.
    pub fn changes(&self, direction: Direction) -> Vec<Change> {
        let flagged = holm(self.tests.iter().map(|test| (self.chance(test, direction), test)).collect(), self.level);
        let changes =
            flagged.into_iter().into_group_map_by(|test| test.curve).into_iter().flat_map(|(index, tests)| {
                let curve = &self.curves[index];
                let ranges = self.changed_ranges(curve, &tests, direction);
                ranges.into_iter().filter_map(move |sizes| describe(curve, sizes, direction))
            });
        changes.sorted_by(|a, b| a.worst_first(b).then(a.span.cmp(&b.span))).collect()
    }

    fn changed_ranges(&self, curve: &Curve, flagged: &[&Test], direction: Direction) -> Vec<Range<usize>> {
        let shifts = means(curve).map(|mean| direction.along(mean)).collect_vec();
        let drift =
            curve.sizes.iter().map(|&size| direction.along(self.drift.likely(curve.series.at(size)))).collect_vec();
        let flagged = flagged.iter().map(|test| test.sizes.clone()).collect_vec();
        // Rounds that were cut short may leave too few that cover a whole range. The tests themselves had enough.
        let measurable = |sizes: Range<usize>| match curve.shift(sizes.clone()) {
            Some(_) => Some(sizes),
            None => flagged.iter().find(|tested| overlap(tested, &sizes)).cloned(),
        };
        step::ranges(&shifts, &drift, curve.margin.logarithm(), &flagged).into_iter().filter_map(measurable).collect()
    }

    /// For each series but the control, least sensitive first.
    pub fn sensitivity(&self) -> Vec<Sensitivity> {
        let contenders = self.tests.iter().filter(|test| contends(self.chance(test, Direction::Slower))).count();
        let of_series = self.tests.chunk_by(|a, b| a.curve == b.curve).filter_map(|tests| {
            let curve = &self.curves[tests[0].curve];
            let level = level_among(contenders + tests.len(), self.level);
            let needed = |Test { sizes, shift, .. }: &Test| {
                // A slowdown must first make up for a faster machine.
                let hidden = self.drift.allowance(curve.series, &curve.sizes[sizes.clone()], Direction::Faster);
                hidden
                    + self.bar(curve, sizes.clone(), Direction::Slower)
                    + shift.error_at(level)
                    + shift.error_at(MISSED)
            };
            let needs = tests.iter().map(|test| (&test.sizes, needed(test))).collect_vec();
            // A slowdown of a window shows by the window's test, or by that of any one size in it.
            let within = |window: &Range<usize>| {
                let inside = needs.iter().filter(|(sizes, _)| window.start <= sizes.start && sizes.end <= window.end);
                Statistics::min(inside.map(|(_, need)| need))
            };
            let worst = Statistics::max(windows(curve.sizes.len()).map(|window| within(&window)));
            (curve.series != Series::CONTROL).then(|| Sensitivity { series: curve.series, percent: Percent::of(worst) })
        });
        of_series.sorted_by(|a, b| b.percent.0.total_cmp(&a.percent.0)).collect()
    }
}

fn windows(count: usize) -> impl Iterator<Item = Range<usize>> {
    let width = WINDOW.min(count);
    (0..=count - width).map(move |start| start..start + width)
}

/// Each size, each window, and the whole series.
fn tested_ranges(count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).map(|size| size..size + 1).chain(windows(count)).chain(Some(0..count)).unique()
}

/// The shift at each size.
fn means(curve: &Curve) -> impl Iterator<Item = f64> {
    (0..curve.sizes.len()).filter_map(|size| Some(curve.shift(size..size + 1)?.mean))
}

fn describe(curve: &Curve, sizes: Range<usize>, direction: Direction) -> Option<Change> {
    let shift = curve.shift(sizes.clone())?;
    let (effect, error) = (direction.along(shift.mean), shift.error_at(0.025));
    let by_size = curve.sizes.iter().zip(means(curve).map(|mean| direction.along(mean)));
    let (&peak_bytes, peak) = by_size.get(sizes.clone()).max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(Change {
        span: Span { series: curve.series, from_bytes: curve.sizes[sizes.start], to_bytes: curve.sizes[sizes.end - 1] },
        direction,
        percent: Percent::of(effect),
        percent_low: Percent::of(effect - error),
        percent_high: Percent::of(effect + error),
        peak_bytes,
        peak_percent: Percent::of(peak),
        sureness: effect / shift.variance.sqrt(),
    })
}
