//! How far one set of logarithms lies above another, and how sure that is.

use itertools::Itertools;
use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    function::gamma::digamma,
    statistics::Statistics,
};

/// With this many runs on each side, the spread between them is measured.
pub const FEWEST_RUNS: usize = 3;
/// Whole runs differ by more than their rounds explain: by this share of one round's variance.
const VARIANCE_BETWEEN_RUNS: f64 = 0.02;
/// Rounds that agree exactly, as those of a coarse timer may, are still not infinitely sure.
pub const LEAST_VARIANCE: f64 = 1e-8;
/// Other series met the same machine, so their spreads are worth at most this many times a test's own.
const MOST_BORROWED: f64 = 2.0;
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
    /// The mean of independent values, such as the differences within pairs.
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let count = values.clone().count() as f64;
        let mean = values.clone().sum::<f64>() / count;
        let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        Self { mean, variance: (variance / count).max(LEAST_VARIANCE), degrees_of_freedom: count - 1.0 }
    }

    /// The mean of the rounds of one or more runs.
    pub fn of_runs<T>(runs: &[Vec<T>], value: impl Fn(&T) -> f64 + Copy) -> Self {
        let of_rounds = Self::of(runs.iter().flatten().map(value));
        let rounds_per_run = (of_rounds.degrees_of_freedom + 1.0) / runs.len() as f64;
        let variance = of_rounds.variance * (1.0 + VARIANCE_BETWEEN_RUNS * rounds_per_run);
        let expected = Self { variance, ..of_rounds };
        if runs.len() < FEWEST_RUNS {
            return expected;
        }
        let observed = Self::of(runs.iter().map(|rounds| rounds.iter().map(value).sum::<f64>() / rounds.len() as f64));
        expected.plus(Self { mean: 0.0, variance: (observed.variance - expected.variance).max(0.0), ..observed })
    }

    /// The sum of two independent shifts, with Satterthwaite's degrees of freedom.
    fn plus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let share = |part: Self| part.variance.powi(2) / part.degrees_of_freedom;
        let degrees_of_freedom = variance.powi(2) / (share(self) + share(other));
        Self { mean: self.mean + other.mean, variance, degrees_of_freedom }
    }

    /// By Welch.
    pub fn minus(self, old: Self) -> Self {
        self.plus(Self { mean: -old.mean, ..old })
    }

    pub fn standard_error(self) -> f64 {
        self.variance.sqrt()
    }

    /// How likely a shift that lies `excess` beyond its margin is, if the true one lies right at it.
    pub fn chance_of(self, excess: f64) -> f64 {
        distribution(self.degrees_of_freedom).sf(excess / self.standard_error())
    }

    /// The error that is exceeded with this chance.
    pub fn error_at(self, chance: f64) -> f64 {
        errors_at(chance, self.degrees_of_freedom) * self.standard_error()
    }
}

/// How many standard errors are exceeded with this chance.
pub fn errors_at(chance: f64, degrees_of_freedom: f64) -> f64 {
    -distribution(degrees_of_freedom).inverse_cdf(chance)
}

fn distribution(degrees_of_freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees_of_freedom).expect("each side has several values")
}

/// Smyth's moderated t. Each variance is a multiple of its scale. The multiples are drawn towards the typical one, and
/// trusted more, as far as they are all alike. Here none is drawn down, since a noisy series may be truly so.
pub fn moderate(shifts: Vec<(&mut Shift, f64)>) {
    let others = shifts.len() as f64 - 1.0;
    if others < 1.0 {
        return;
    }
    // The mean and, closely, the variance of the logarithm of a variance that has this much freedom.
    let bias = |freedom: f64| digamma(freedom / 2.0) - (freedom / 2.0).ln();
    let scatter = |freedom: f64| 2.0 / (freedom - 1.0);
    let logs = shifts.iter().map(|(it, scale)| (it.variance / scale).ln() - bias(it.degrees_of_freedom)).collect_vec();
    let unexplained = (&logs).variance() - shifts.iter().map(|(it, _)| scatter(it.degrees_of_freedom)).mean();
    let worth = (1.0 + 2.0 / unexplained.max(0.0)).min(others * shifts[0].0.degrees_of_freedom);
    let typical = (logs.mean() + bias(worth)).exp();
    for (Shift { variance, degrees_of_freedom: own, .. }, scale) in shifts {
        let borrowed = worth.min(MOST_BORROWED * *own);
        *variance = variance.max((*own * *variance + borrowed * typical * scale) / (*own + borrowed));
        *own += borrowed;
    }
}

/// Holm's correction: the items whose chances stay significant at `level` when all are tested at once, surest first.
///
/// It is conditional, after Ellis, Pecanka and Goeman: `contenders` are only the tests that point the right way, and
/// the others cost them nothing.
pub fn holm<T>(mut contenders: Vec<(f64, T)>, level: f64) -> Vec<T> {
    contenders.sort_by(|a, b| a.0.total_cmp(&b.0));
    let remaining = (1..=contenders.len()).rev();
    let passed =
        contenders.into_iter().zip(remaining).take_while(|((chance, _), left)| *chance <= level_among(*left, level));
    passed.map(|((_, item), _)| item).collect()
}

/// What the surest of this many contenders must reach.
pub fn level_among(contenders: usize, level: f64) -> f64 {
    level * CONTENDS / contenders as f64
}
