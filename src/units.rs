//! Quantities with their units in their types.

use std::{fmt, time::Duration};

use derive_more::{Add, AddAssign, Div, Mul, Sub, Sum};
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Add, Sub, Mul, Div,
)]
pub struct Bytes(pub u64);

impl Bytes {
    pub const fn kib(count: u64) -> Self {
        Self(count << 10)
    }

    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    pub const fn gib(count: u64) -> Self {
        Self(count << 30)
    }

    /// The count in the largest binary unit that loses nothing: `(4, "KiB")`, `(1000003, "B")`.
    pub fn exact(self) -> (u64, &'static str) {
        [(30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|&(shift, _)| self.0 > 0 && self.0.trailing_zeros() >= shift)
            .map_or((self.0, "B"), |(shift, unit)| (self.0 >> shift, unit))
    }

    /// The item whose size is nearest by ratio.
    pub fn nearest<T>(self, items: impl IntoIterator<Item = T>, size_of: impl Fn(&T) -> Self) -> Option<T> {
        let distance = |item: &T| (size_of(item).0 as f64 / self.0 as f64).ln().abs();
        items.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub fn per(self, time: Seconds) -> GbPerS {
        GbPerS(self.0 as f64 / time.0 / 1e9)
    }
}

/// For people: `4 KiB`, `7.9 MiB`.
impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.exact() {
            (count @ ..1024, unit) => f.pad(&format!("{count} {unit}")),
            _ => f.pad(&bytesize::ByteSize(self.0).to_string()),
        }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize, Add, AddAssign, Sub, Mul, Div, Sum,
)]
pub struct Seconds(pub f64);

impl Seconds {
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl From<Duration> for Seconds {
    fn from(duration: Duration) -> Self {
        Self(duration.as_secs_f64())
    }
}

impl From<Seconds> for Duration {
    fn from(time: Seconds) -> Self {
        Self::from_secs_f64(time.0)
    }
}

/// For people: `23.4 µs`.
impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (scale, unit) = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
            .into_iter()
            .find(|&(scale, _)| self.0 >= scale)
            .unwrap_or((1e-9, "ns"));
        f.pad(&format!("{} {unit}", three_digits(self.0 / scale)))
    }
}

/// Payload bytes over seconds, in units of 10^9.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct GbPerS(pub f64);

/// For people, and without the unit, which usually heads a column: `23.4`.
impl fmt::Display for GbPerS {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&three_digits(self.0))
    }
}

/// Three significant digits, or all that stand before the point.
pub fn three_digits(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).max(0.0) };
    format!("{value:.*}", decimals as usize)
}
