//! Testing every series at once, and naming the sizes at which it changed.

use std::{collections::HashMap, ops::Range};

use itertools::Itertools;
use serde::Serialize;
use statrs::statistics::{Data, Median, Statistics};

use super::{
    curve::Curve,
    estimate::Estimate,
    range::{self, overlap},
    shift::{Shift, errors_at, holm, level_among, moderate},
    table::Table,
};
use crate::{
    analysis::verdict::{Change, Direction, Measure, Percent, Rules, Span},
    case::Series,
    units::Bytes,
};

/// The chance of any false alarm in one verdict.
pub const LEVEL: f64 = 0.01;
/// Regressions come in ranges, so this many neighbouring sizes are tested together too.
pub const WINDOW: usize = 4;
/// A slowdown "would have shown" if it is missed no more often than this.
pub const MISSED: f64 = 0.2;
/// On each side of a 95% interval.
pub const INTERVAL_TAIL: f64 = 0.025;

impl Measure {
    fn share_of_level(self) -> f64 {
        if self == Self::Time { 0.8 } else { 0.1 }
    }

    /// CPU time depends on how the scheduler places threads, and the slowest transfer on every interrupt.
    pub fn least_margin(self) -> Percent {
        match self {
            Self::Time => Percent(0.0),
            Self::Cpu => Percent(25.0),
            Self::Stall => Percent(100.0),
        }
    }
}

/// The smallest slowdowns of a series that would have shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    pub series: Series,
    /// At any [`WINDOW`] neighbouring sizes.
    pub percent: Percent,
    /// At all sizes.
    pub whole_series_percent: Percent,
}

pub struct Scan<'a> {
    curves: &'a [Curve],
    /// By curve.
    tests: Vec<Test<'a>>,
    following: Following,
    margin: Percent,
    level: f64,
}

/// One measure of one curve.
#[derive(Clone, Copy)]
struct Subject<'a> {
    curve: &'a Curve,
    measure: Measure,
    table: &'a Table,
}

struct Test<'a> {
    subject: Subject<'a>,
    sizes: Range<usize>,
    estimate: Estimate,
}

impl<'a> Scan<'a> {
    pub fn new(curves: &'a [Curve], rules: &Rules, level: f64) -> Self {
        let mut scan =
            Self { curves, tests: Vec::new(), following: Following::of(curves), margin: rules.margin, level };
        let tests = subjects(curves).flat_map(|subject| {
            let scan = &scan;
            tested_ranges(subject).into_iter().filter_map(move |sizes| scan.test(subject, sizes))
        });
        scan.tests = tests.collect();
        scan.borrow_spread();
        scan
    }

    fn test(&self, subject: Subject<'a>, sizes: Range<usize>) -> Option<Test<'a>> {
        let mut estimate = Estimate::of(subject.table, &sizes, self.following.at(subject, &sizes))?;
        if subject.measure != Measure::Time {
            // The other measures are ratios to the time, and a shorter time alone raises them.
            let (_, times) = &subject.curve.tables[0];
            estimate.net.mean += times.samples(&sizes)?.difference().log.min(0.0);
        }
        Some(Test { subject, sizes, estimate })
    }

    /// A few rounds say little about their own spread, so each test uses that of the other series at its sizes too.
    fn borrow_spread(&mut self) {
        let kind = |Test { subject: Subject { curve, measure, .. }, sizes, .. }: &&mut Test| {
            (
                *measure,
                curve.unit(),
                curve.sizes[sizes.start],
                curve.sizes[sizes.end - 1],
                sizes.len(),
                curve.sizes.len() >= WINDOW,
            )
        };
        for alike in self.tests.iter_mut().into_group_map_by(kind).into_values() {
            moderate(alike.into_iter().map(|Test { estimate, .. }| (&mut estimate.net, estimate.scale)).collect());
        }
    }

    fn margin(&self, measure: Measure) -> f64 {
        self.margin.logarithm().max(measure.least_margin().logarithm())
    }

    /// The tests whose shift is beyond the margin, whether surely or not, each with its excess.
    fn contenders(&self, measure: Measure, direction: Direction) -> impl Iterator<Item = (&Test<'a>, Shift)> {
        let margin = self.margin(measure);
        let shifts = self.tests.iter().filter(move |test| test.subject.measure == measure).map(move |test| {
            let shift = test.estimate.of_driver(direction);
            (test, Shift { mean: shift.mean - margin, ..shift })
        });
        shifts.filter(|(_, excess)| excess.mean >= 0.0)
    }

    /// Worst first. Only time is also reported where it got better.
    pub fn changes(&self) -> Vec<Change> {
        let slower = Measure::ALL.map(|measure| (measure, Direction::Slower));
        let kinds = slower.into_iter().chain([(Measure::Time, Direction::Faster)]);
        kinds.flat_map(|(measure, way)| self.changes_in(measure, way)).sorted_by(Change::worst_first).collect()
    }

    fn changes_in(&self, measure: Measure, direction: Direction) -> Vec<Change> {
        let level = self.level * measure.share_of_level();
        let chances = self.contenders(measure, direction).map(|(test, excess)| (excess.chance_of(excess.mean), test));
        let chances = chances.collect_vec();
        let mut certain = Quantiles::at(level_among(chances.len().max(1), level));
        let mut changes = Vec::new();
        for flagged in holm(chances, level).into_iter().into_group_map_by(|test| test.subject.curve.series).values() {
            let subject = flagged[0].subject;
            let shift_at =
                |size| self.test(subject, size..size + 1).map_or(0.0, |it| it.estimate.of_driver(direction).mean);
            let shifts = (0..subject.curve.sizes.len()).map(shift_at).collect_vec();
            let excess = shifts.iter().map(|shift| shift - self.margin(measure)).collect_vec();
            for sizes in range::steps(&excess, &flagged.iter().map(|test| test.sizes.clone()).collect_vec()) {
                let inside = flagged.iter().filter(|test| overlap(&test.sizes, &sizes)).collect_vec();
                let least = inside.iter().map(|test| test.estimate.of_driver(direction));
                let certain = Statistics::max(least.map(|shift| shift.mean - certain.error_of(shift)));
                // Rounds that were cut short may leave too few that cover a whole range. The tests had enough.
                let whole = self.test(subject, sizes);
                changes.push(self.describe(whole.as_ref().unwrap_or(inside[0]), direction, &shifts, certain));
            }
        }
        changes
    }

    /// `shifts` has one for each size of the curve.
    fn describe(&self, test: &Test<'a>, direction: Direction, shifts: &[f64], certain: f64) -> Change {
        let Test { subject, sizes, estimate } = test;
        let Curve { series, sizes: bytes, .. } = subject.curve;
        let shift = estimate.of_driver(direction);
        let error = shift.error_at(INTERVAL_TAIL);
        let peak = sizes.clone().max_by(|&a, &b| shifts[a].total_cmp(&shifts[b])).unwrap_or(sizes.start);
        let end = self.test(*subject, sizes.end - WINDOW.min(sizes.len())..sizes.end);
        let at_end = end.map_or(shift, |end| end.estimate.of_driver(direction));
        Change {
            span: Span { series: *series, from_bytes: bytes[sizes.start], to_bytes: bytes[sizes.end - 1] },
            measure: subject.measure,
            direction,
            percent: Percent::of(shift.mean),
            percent_low: Percent::of(shift.mean - error),
            percent_high: Percent::of(shift.mean + error),
            measured_percent: Percent::of(direction.along(estimate.measured)),
            peak_bytes: bytes[peak],
            peak_percent: Percent::of(shifts[peak]),
            explained_by_launch: false,
            certain_percent: Percent::of(certain),
            percent_low_at_end: Percent::of(at_end.mean - at_end.error_at(INTERVAL_TAIL)),
            t_statistic: shift.mean / shift.standard_error(),
        }
    }

    /// For each series but the controls, least sensitive first.
    pub fn sensitivity(&self) -> Vec<Sensitivity> {
        let of_time = self.tests.iter().filter(|test| test.subject.measure == Measure::Time);
        let by_series = of_time.into_group_map_by(|test| test.subject.curve.series);
        // The slowed series' own tests would contend too.
        let contenders = self.contenders(Measure::Time, Direction::Slower).count()
            + by_series.values().map(Vec::len).max().unwrap_or(1);
        let mut alarm = Quantiles::at(level_among(contenders, self.level * Measure::Time.share_of_level()));
        let mut miss = Quantiles::at(MISSED);

        let curves = self.curves.iter().filter(|curve| !curve.series.is_control());
        let of_series = curves.map(|curve| {
            let needs = by_series[&curve.series].iter().map(|Test { sizes, estimate, .. }| {
                let shift = estimate.of_driver(Direction::Slower);
                let errors = alarm.error_of(shift) + miss.error_of(shift);
                (sizes.clone(), self.margin(Measure::Time) + estimate.most_hidden() + errors)
            });
            let needs: HashMap<_, _> = needs.collect();
            // A slowdown of a window shows by the window's test, or by that of any one size in it.
            let of_window = |window: Range<usize>| {
                let tested = window.clone().map(|size| size..size + 1).chain([window]);
                Statistics::min(tested.filter_map(|sizes| needs.get(&sizes)))
            };
            Sensitivity {
                series: curve.series,
                percent: Percent::of(Statistics::max(windows(curve.sizes.len()).map(of_window))),
                whole_series_percent: Percent::of(Statistics::min(needs.values())),
            }
        });
        of_series.sorted_by(|a, b| b.percent.0.total_cmp(&a.percent.0)).collect()
    }
}

fn subjects(curves: &[Curve]) -> impl Iterator<Item = Subject<'_>> {
    curves
        .iter()
        .flat_map(|curve| curve.tables.iter().map(move |(measure, table)| Subject { curve, measure: *measure, table }))
}

fn windows(count: usize) -> impl Iterator<Item = Range<usize>> {
    let width = WINDOW.min(count);
    (0..=count - width).map(move |start| start..start + width)
}

/// Each window and the whole series. For time, also each size, and all sizes below or above any one.
fn tested_ranges(Subject { curve, measure, .. }: Subject) -> Vec<Range<usize>> {
    let count = curve.sizes.len();
    let mut ranges = windows(count).chain(Some(0..count)).collect_vec();
    if measure == Measure::Time {
        ranges.extend((0..count).map(|size| size..size + 1));
        ranges.extend((WINDOW..count).flat_map(|length| [0..length, count - length..count]));
    }
    ranges.into_iter().unique().collect()
}

/// At each size, the median slope of the series on the typical one. It falls short of 1 as far as the rounds' spread is
/// each series' own, and so says nothing of how the series follow the machine.
struct Following(HashMap<(Measure, Bytes), f64>);

impl Following {
    fn of(curves: &[Curve]) -> Self {
        let slopes = subjects(curves).flat_map(|Subject { curve, measure, table }| {
            let slope =
                move |(index, &size)| Some(((measure, size), table.moments(&(index..index + 1)).slope_on_typical()?));
            curve.sizes.iter().enumerate().filter(|_| table.has_typical).filter_map(slope)
        });
        Self(slopes.into_group_map().into_iter().map(|(key, slopes)| (key, Data::new(slopes).median())).collect())
    }

    /// The mean over a range, from a few sizes that are spread over it.
    fn at(&self, Subject { curve, measure, .. }: Subject, sizes: &Range<usize>) -> f64 {
        let some = curve.sizes[sizes.clone()].iter().step_by(sizes.len().div_ceil(2 * WINDOW));
        some.map(|&size| self.0.get(&(measure, size)).unwrap_or(&0.0)).mean().clamp(0.0, 1.0)
    }
}

/// The t distribution's quantiles at one chance, which are slow to compute, by whole degrees of freedom.
struct Quantiles {
    chance: f64,
    known: HashMap<u32, f64>,
}

impl Quantiles {
    fn at(chance: f64) -> Self {
        Self { chance, known: HashMap::new() }
    }

    fn error_of(&mut self, shift: Shift) -> f64 {
        let freedom = (shift.degrees_of_freedom as u32).max(1);
        *self.known.entry(freedom).or_insert_with(|| errors_at(self.chance, freedom.into())) * shift.standard_error()
    }
}
