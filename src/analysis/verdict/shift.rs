//! How far one set of logarithms lies above another, and how sure that is.

use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    statistics::Statistics,
};

/// Rounds that agree exactly, as those of a coarse timer may, are still not infinitely sure.
const LEAST_VARIANCE: f64 = 1e-8;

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

/// Holm's correction: the items whose chances stay significant at `level` when all are tested at once, surest first.
pub fn holm<T>(mut tests: Vec<(f64, T)>, level: f64) -> Vec<T> {
    tests.sort_by(|a, b| a.0.total_cmp(&b.0));
    let remaining = (1..=tests.len()).rev();
    let passed = tests.into_iter().zip(remaining).take_while(|((chance, _), left)| *chance <= level / *left as f64);
    passed.map(|((_, item), _)| item).collect()
}
