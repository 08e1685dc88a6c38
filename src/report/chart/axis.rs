//! What an axis measures, and how it writes a value.

use crate::units::{Bytes, Seconds, three_digits};

#[derive(Clone, Debug)]
pub enum Axis {
    /// Bytes, logarithmic.
    Size,
    /// GB/s, from zero.
    Bandwidth,
    /// Seconds, logarithmic.
    Time,
    /// Seconds, from zero.
    Duration,
    /// A share from 0 to below 1. Each further nine (0.9, 0.99) gets the same room.
    Percentile,
    /// A factor with this title, logarithmic, with a line at 1.
    Ratio(String),
    /// Things in a row, with these labels, at 0, 1, 2...
    Steps(Vec<String>),
}

impl Axis {
    pub(super) fn title(&self) -> &str {
        match self {
            Self::Bandwidth => "GB/s",
            Self::Time | Self::Duration => "time",
            Self::Ratio(title) => title,
            Self::Size | Self::Percentile | Self::Steps(_) => "",
        }
    }

    /// A value with its unit.
    pub(super) fn describe(&self, value: f64) -> String {
        match self {
            Self::Size => Bytes(value.round() as u64).to_string(),
            Self::Bandwidth => format!("{} GB/s", three_digits(value)),
            Self::Duration if value == 0.0 => "0".into(),
            Self::Time | Self::Duration => Seconds(value).to_string(),
            Self::Percentile => format!("p{}", (value * 1e4).round() / 100.0),
            Self::Ratio(_) => format!("{}x", three_digits(value)),
            Self::Steps(labels) => labels.get(value as usize).cloned().unwrap_or_default(),
        }
    }

    /// As [`Self::describe`], without trailing zeros.
    pub(super) fn tick_label(&self, value: f64) -> String {
        // Ticks are computed, so a round one can be off in its last bits.
        let rounded = value as f32;
        match self {
            Self::Bandwidth => rounded.to_string(),
            Self::Ratio(_) => format!("{rounded}x"),
            Self::Time | Self::Duration => self.describe(value * 1.0001).replace(".00 ", " ").replace(".0 ", " "),
            Self::Size | Self::Percentile | Self::Steps(_) => self.describe(value),
        }
    }

    /// Where a value lies. Equal differences are equally far apart in a plot.
    pub(super) fn position(&self, value: f64) -> f64 {
        match self {
            Self::Size | Self::Time | Self::Ratio(_) => value.log2(),
            Self::Percentile => -(1.0 - value).log10(),
            Self::Bandwidth | Self::Duration | Self::Steps(_) => value,
        }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        self.position(value).abs() < 1e100
    }
}
