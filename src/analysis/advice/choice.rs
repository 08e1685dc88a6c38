//! What to use over a range of sizes, and how the other rivals fare there.

use statrs::statistics::Statistics;

use crate::{case::Series, units::Bytes};

#[derive(Clone, Debug)]
pub struct Choice {
    pub series: Series,
    /// Both ends are included, and each range starts right after the one before, at the estimated crossover. The
    /// outer ends are measured sizes.
    pub from: Bytes,
    pub to: Bytes,
    /// Over the contest's baseline, at each measured size where that works.
    pub speedups: Vec<f64>,
    pub cores: f64,
    /// The others that have a figure at each measured size of the range, simplest first.
    pub rivals: Vec<Rival>,
}

#[derive(Clone, Copy, Debug)]
pub struct Rival {
    pub series: Series,
    /// Its time over that of the choice.
    pub factor: f64,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Slower,
    Tied,
    TooNoisy,
}

impl Choice {
    /// The geometric mean over the range.
    pub fn speedup(&self) -> Option<f64> {
        (!self.speedups.is_empty()).then(|| (&self.speedups).geometric_mean())
    }

    pub fn rivals_that_are(&self, outcome: Outcome) -> Vec<Series> {
        self.rivals.iter().filter(|rival| rival.outcome == outcome).map(|rival| rival.series).collect()
    }
}
