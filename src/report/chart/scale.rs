//! Axes: their range, their ticks, and how they write a value.

use itertools::{Itertools, iproduct};
use plotters::coord::{ranged1d::Ranged, types::RangedCoordf64};

use crate::{
    case::Job,
    units::{Bytes, Seconds, three_digits},
};

#[derive(Clone, Debug)]
pub enum Axis {
    /// Bytes, logarithmic.
    Size,
    /// GB/s, from zero.
    Bandwidth,
    /// Seconds, logarithmic.
    Time,
    /// A factor with this title, logarithmic, with a line at 1.
    Ratio(String),
    /// Things in a row, with these labels, at 0, 1, 2...
    Steps(Vec<String>),
}

impl Axis {
    /// What a job's figures are read in.
    pub fn of(job: Job) -> Self {
        if job == Job::MapCall { Self::Time } else { Self::Bandwidth }
    }

    pub(super) fn title(&self) -> &str {
        match self {
            Self::Bandwidth => "GB/s",
            Self::Time => "time",
            Self::Ratio(title) => title,
            Self::Size | Self::Steps(_) => "",
        }
    }

    /// A value with its unit.
    pub(super) fn describe(&self, value: f64) -> String {
        match self {
            Self::Size => Bytes(value.round() as u64).to_string(),
            Self::Bandwidth => format!("{} GB/s", three_digits(value)),
            Self::Time => Seconds(value).to_string(),
            Self::Ratio(_) => format!("{}x", three_digits(value)),
            Self::Steps(labels) => labels.get(value as usize).cloned().unwrap_or_default(),
        }
    }

    pub(super) fn tick_label(&self, value: f64) -> String {
        let short = |value: f64| (value as f32).to_string();
        match self {
            Self::Bandwidth => short(value),
            Self::Ratio(_) => short(value) + "x",
            Self::Time => self.describe(value * 1.0001).replace(".00 ", " ").replace(".0 ", " "),
            Self::Size | Self::Steps(_) => self.describe(value),
        }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        self.position(value).abs() < 1e100
    }

    fn position(&self, value: f64) -> f64 {
        match self {
            Self::Size | Self::Time | Self::Ratio(_) => value.log2(),
            Self::Bandwidth | Self::Steps(_) => value,
        }
    }
}

/// An axis fitted to data. Its range is never empty or infinite, either of which would hang plotters.
pub(super) struct Scale {
    axis: Axis,
    /// The positions of its ends.
    ends: (f64, f64),
    ticks: Vec<f64>,
}

impl Scale {
    pub fn fit(axis: &Axis, values: impl Iterator<Item = f64>, most_ticks: usize) -> Self {
        let values = values.filter(|&value| axis.can_show(value));
        let (least, most) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        let (low, high) = (axis.position(least), axis.position(most));
        let padded = |low: f64, high: f64, at_least: f64| {
            let pad = ((high - low) * 0.04).max(at_least);
            (low - pad, high + pad)
        };
        let ends = match axis {
            Axis::Size => padded(low, high, 0.3),
            Axis::Bandwidth => (0.0, (high * 1.1).max(1e-9)),
            Axis::Time => padded(low, high, 0.7),
            Axis::Ratio(_) => padded(low.min(-0.25), high.max(0.25), 0.3),
            Axis::Steps(labels) => padded(0.0, labels.len().saturating_sub(1) as f64, 0.4),
        };

        let within = |values: Vec<f64>| {
            values.into_iter().filter(|&value| (ends.0..=ends.1).contains(&axis.position(value))).collect_vec()
        };
        let powers = |step: i32| (-60..60).map(|power| 2f64.powi(power * step)).collect_vec();
        let decades = |leading: &[f64]| iproduct!(-12..9, leading).map(|(e, x)| x * 10f64.powi(e)).collect_vec();
        let densest = |choices: Vec<Vec<f64>>| {
            choices.into_iter().map(within).find_or_last(|ticks| ticks.len() <= most_ticks).unwrap_or_default()
        };
        let ticks = match axis {
            Axis::Size if high - low < 1.0 => [least, most].into_iter().dedup().collect(),
            Axis::Size => densest(vec![powers(1), powers(2), powers(4), powers(5), powers(10)]),
            Axis::Bandwidth => RangedCoordf64::from(ends.0..ends.1).key_points(most_ticks),
            Axis::Time => densest(vec![decades(&[1.0, 2.0, 5.0]), decades(&[1.0])]),
            Axis::Ratio(_) => {
                let fine = [powers(1), vec![0.67, 0.8, 1.25, 1.5, 3.0]].concat();
                let near_one = if ends.1 - ends.0 < 2.6 { fine } else { powers(1) };
                densest(vec![near_one, powers(1), powers(2), decades(&[1.0])])
            }
            Axis::Steps(labels) => {
                let step = labels.len().div_ceil(most_ticks.max(1)).max(1);
                (0..labels.len()).step_by(step).map(|index| index as f64).collect()
            }
        };
        Self { axis: axis.clone(), ends, ticks }
    }

    pub fn ticks(&self) -> &[f64] {
        &self.ticks
    }

    /// The pixel of a value. What lies beyond an end is drawn at that end.
    pub fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (self.axis.position(value) - self.ends.0) / (self.ends.1 - self.ends.0);
        from + (share.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }
}
