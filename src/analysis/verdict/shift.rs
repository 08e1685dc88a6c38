//! How far one set of logarithms lies above another, and how sure that is.

use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    function::gamma::digamma,
    statistics::Statistics,
};

/// Rounds that agree exactly, as those of a coarse timer may, are still not infinitely sure.
const LEAST_VARIANCE: f64 = 1e-8;
/// The most that other series' spreads are worth. They met the same machine, so they are not wholly new evidence.
const MOST_BORROWED_FREEDOM: f64 = 8.0;
/// A test with a greater chance than this points the other way.
const CONTENDS: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Shift {
    /// The logarithm of new time over old time.
    pub mean: f64,
    /// Of `mean`.
    pub variance: f64,
    pub degrees_of_freedom: f64,
}

impl Shift {
    /// Of one sample: the differences within pairs.
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let variance = (values.variance() / count).max(LEAST_VARIANCE);
        Self { mean: values.mean(), variance, degrees_of_freedom: count - 1.0 }
    }

    /// Between two independent samples, by Welch.
    pub fn between(old: &[f64], new: &[f64]) -> Self {
        let (old, new) = (Self::of(old), Self::of(new));
        let variance = old.variance + new.variance;
        let share = |side: Self| side.variance.powi(2) / side.degrees_of_freedom;
        Self { mean: new.mean - old.mean, variance, degrees_of_freedom: variance.powi(2) / (share(old) + share(new)) }
    }

    /// How likely a shift that lies `excess` beyond its margin is, if the true one lies right at it.
    pub fn chance_of(self, excess: f64) -> f64 {
        self.distribution().sf(excess / self.variance.sqrt())
    }

    /// The error that is exceeded with this chance.
    pub fn error_at(self, chance: f64) -> f64 {
        -self.distribution().inverse_cdf(chance) * self.variance.sqrt()
    }

    fn distribution(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.degrees_of_freedom).expect("each side has several values")
    }
}

/// Smyth's moderated t: each variance is drawn towards the typical one, and trusted more, as far as they are all alike.
/// Here none is drawn down, since a noisy series may be truly so.
pub fn moderate(shifts: Vec<&mut Shift>) {
    let others = shifts.len() as f64 - 1.0;
    if others < 1.0 {
        return;
    }
    // The mean and, closely, the variance of the logarithm of a variance that has this much freedom.
    let bias = |freedom: f64| digamma(freedom / 2.0) - (freedom / 2.0).ln();
    let scatter = |freedom: f64| 2.0 / (freedom - 1.0);
    let logs = || shifts.iter().map(|shift| shift.variance.ln() - bias(shift.degrees_of_freedom));
    let unexplained = logs().variance() - shifts.iter().map(|shift| scatter(shift.degrees_of_freedom)).mean();
    let borrowed = (1.0 + 2.0 / unexplained.max(0.0)).min(MOST_BORROWED_FREEDOM).min(others);
    let typical = (logs().mean() + bias(borrowed)).exp();
    for Shift { variance, degrees_of_freedom: own, .. } in shifts {
        *variance = variance.max((*own * *variance + borrowed * typical) / (*own + borrowed));
        *own += borrowed;
    }
}

/// Holm's correction: the items whose chances stay significant at `level` when all are tested at once, surest first.
///
/// It is conditional, after Ellis, Pecanka and Goeman. Tests that point the other way, as most do on a machine that got
/// faster, are set aside and cost the rest nothing.
pub fn holm<T>(mut tests: Vec<(f64, T)>, level: f64) -> Vec<T> {
    tests.retain(|&(chance, _)| contends(chance));
    tests.sort_by(|a, b| a.0.total_cmp(&b.0));
    let remaining = (1..=tests.len()).rev();
    let passed =
        tests.into_iter().zip(remaining).take_while(|((chance, _), left)| *chance <= level_among(*left, level));
    passed.map(|((_, item), _)| item).collect()
}

pub fn contends(chance: f64) -> bool {
    chance <= CONTENDS
}

/// What the surest of this many contenders must reach.
pub fn level_among(contenders: usize, level: f64) -> f64 {
    level * CONTENDS / contenders as f64
}
