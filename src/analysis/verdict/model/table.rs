//! One measure of one series, by round and size, with the machine's state beside each value.

use std::ops::Range;

use glam::BVec3;
use itertools::Itertools;

use super::{sample::Sample, shift::Shift, slopes::Moments};
use crate::analysis::summary::FEWEST_ROUNDS;

/// By run, round and size. A run that was cut short leaves gaps.
pub type Cells = Vec<Vec<Vec<Option<Sample>>>>;

/// What differs between the sides of `ab` in each pair; or else the old side and the new.
#[derive(Clone, Debug)]
pub enum Design<T> {
    Paired(T),
    Unpaired([T; 2]),
}

impl<T> Design<T> {
    pub fn sides(&self) -> &[T] {
        match self {
            Self::Paired(differences) => std::slice::from_ref(differences),
            Self::Unpaired(sides) => sides,
        }
    }

    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Design<U> {
        match self {
            Self::Paired(differences) => Design::Paired(convert(differences)),
            Self::Unpaired(sides) => Design::Unpaired(sides.each_ref().map(convert)),
        }
    }
}

/// By run and round: the mean over some sizes, in each round that has them all.
pub type Samples = Design<Vec<Vec<Sample>>>;

impl Samples {
    pub fn shift(&self, value: impl Fn(&Sample) -> f64 + Copy) -> Shift {
        match self {
            Self::Paired(recordings) => Shift::of(recordings.iter().flatten().map(value)),
            Self::Unpaired([old, new]) => Shift::of_runs(new, value).minus(Shift::of_runs(old, value)),
        }
    }

    /// New less old.
    pub fn difference(&self) -> Sample {
        let mean = |runs: &Vec<Vec<Sample>>| runs.iter().flatten().copied().sum::<Sample>() / count(runs) as f64;
        match self {
            Self::Paired(recordings) => mean(recordings),
            Self::Unpaired([old, new]) => mean(new) - mean(old),
        }
    }
}

fn count(runs: &[Vec<Sample>]) -> usize {
    runs.iter().map(Vec::len).sum()
}

/// Of one round: the total of the samples before each size, and how many gaps lie before it.
type Totals = Vec<(Sample, usize)>;

/// It keeps running totals over the sizes, so that any range of them takes the same short time.
pub struct Table {
    /// By run and round.
    totals: Design<Vec<Vec<Totals>>>,
    moments: Vec<Moments>,
    /// Which of the controls were measured.
    pub controls: BVec3,
    pub has_typical: bool,
}

impl Table {
    /// Each of the `sizes` has [`FEWEST_ROUNDS`] on each side.
    pub fn new(cells: &Design<Cells>, sizes: usize, controls: BVec3, has_typical: bool) -> Self {
        let running_totals = |round: &Vec<Option<Sample>>| {
            let mut totals = Vec::with_capacity(sizes + 1);
            totals.push((Sample::default(), 0));
            for (size, cell) in round.iter().enumerate() {
                let (total, gaps) = totals[size];
                totals.push(cell.map_or((total, gaps + 1), |sample| (total + sample, gaps)));
            }
            totals
        };
        let totals = cells.map(|runs| runs.iter().map(|rounds| rounds.iter().map(running_totals).collect()).collect());
        let mut moments = vec![Moments::ZERO];
        for size in 0..sizes {
            let column = cells.map(|runs| runs.iter().flatten().filter_map(|round| round[size]).collect_vec());
            moments.push(moments[size] + Moments::of(column.sides()));
        }
        Self { totals, moments, controls, has_typical }
    }

    pub fn sizes(&self) -> usize {
        self.moments.len() - 1
    }

    /// `None` if too few rounds have all of these sizes.
    pub fn samples(&self, sizes: &Range<usize>) -> Option<Samples> {
        let mean = |totals: &Totals| {
            let ((before, gaps_before), (after, gaps_after)) = (totals[sizes.start], totals[sizes.end]);
            (gaps_before == gaps_after).then(|| (after - before) / sizes.len() as f64)
        };
        let samples = self.totals.map(|runs| {
            let runs = runs.iter().map(|rounds| rounds.iter().filter_map(mean).collect_vec());
            runs.filter(|rounds| !rounds.is_empty()).collect_vec()
        });
        samples.sides().iter().all(|runs| count(runs) >= FEWEST_ROUNDS).then_some(samples)
    }

    pub fn moments(&self, sizes: &Range<usize>) -> Moments {
        self.moments[sizes.end] - self.moments[sizes.start]
    }
}
