//! The one model behind every verdict on speed (docs/regressions.md):
//!
//! ```text
//! log time = driver + block + slopes * controls + noise
//! ```
//!
//! A [`Curve`] holds one series' logarithms on both sides. For a range of its sizes it gives an estimate of the
//! driver's part. A [`Scan`] tests many ranges of all curves within one error rate.

mod curve;
mod estimate;
mod range;
mod sample;
mod scan;
mod shift;
mod single;
mod slopes;
mod table;
#[cfg(test)]
mod tests;

pub use curve::{Curve, Unit, revised_series};
pub use scan::{LEVEL, Scan, Sensitivity, WINDOW};
pub use shift::FEWEST_RUNS;
pub use single::{Block, Judged, judge};
