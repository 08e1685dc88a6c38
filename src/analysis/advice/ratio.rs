//! How two series of one run compare. A round measures all series of a size close together in time, so their ratio
//! within a round is much steadier than either time.

use std::collections::BTreeMap;

use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    statistics::Statistics,
};

use crate::analysis::summary::{FEWEST_ROUNDS, Figure};

/// A smaller gain is not worth another method.
pub(super) const WORTHWHILE: f64 = 1.05;
/// What each round short of [`FEWEST_ROUNDS`] is taken to scatter by, as on a shared machine.
const ASSUMED_SCATTER: f64 = 0.15;

/// One time over another.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    pub estimate: f64,
    /// The standard error of its logarithm.
    pub(super) error: f64,
    freedom: f64,
}

impl Ratio {
    /// The geometric mean over the pairs, with the round as the unit of evidence. `None` with no round in common.
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a Figure, &'a Figure)>) -> Option<Self> {
        let mut means = Vec::new();
        let mut residuals = BTreeMap::<u32, Vec<f64>>::new();
        for (over, under) in pairs {
            let logs =
                || over.rounds.iter().filter_map(|(round, a)| Some((*round, (a.0 / under.rounds.get(round)?.0).ln())));
            let mean = logs().map(|(_, log)| log).mean();
            means.extend(mean.is_finite().then_some(mean));
            logs().for_each(|(round, log)| residuals.entry(round).or_default().push(log - mean));
        }
        let rounds = residuals.len();
        let assumed = FEWEST_ROUNDS.saturating_sub(rounds);
        let squares = residuals.values().map(|round| round.mean().powi(2)).sum::<f64>()
            + assumed as f64 * ASSUMED_SCATTER.powi(2) / means.len() as f64;
        let freedom = (rounds + assumed - 1) as f64;
        (rounds > 0).then(|| Self {
            estimate: means.mean().exp(),
            error: (squares / freedom / rounds as f64).sqrt(),
            freedom,
        })
    }

    /// The 95% interval: low, then high.
    pub fn interval(self) -> (f64, f64) {
        let t = StudentsT::new(0.0, 1.0, self.freedom).expect("at least four degrees of freedom");
        let factor = (t.inverse_cdf(0.975) * self.error).exp();
        (self.estimate / factor, self.estimate * factor)
    }

    /// Whether the first time is longer by enough to matter, and beyond doubt.
    pub(super) fn is_clear(self) -> bool {
        self.estimate > WORTHWHILE && self.interval().0 > 1.0
    }
}
