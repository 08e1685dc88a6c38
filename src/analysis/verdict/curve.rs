//! One series on both sides, as a table of logarithms.

use std::{collections::BTreeSet, ops::Range};

use itertools::Itertools;
use serde::Serialize;

use super::{Evidence, FEWEST_ROUNDS, Percent, Rules, drift::DRIFT_OF_TRANSFERS, shift::Shift};
use crate::{
    analysis::summary::figures_of,
    case::{Case, Series},
    units::Bytes,
};

/// With this many runs on each side, their spread can be judged.
pub const FEWEST_RUNS: usize = 3;
/// What else a process has measured stays in its caches and its driver, and can move a time by nearly this much.
pub const MARGIN_BETWEEN_PLANS: Percent = Percent(25.0);

/// What counts as one piece of evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Round,
    /// A round that `ab` measured on both sides, turn by turn.
    Pair,
    Run,
}

impl Unit {
    pub fn fewest(self) -> usize {
        if self == Self::Run { FEWEST_RUNS } else { FEWEST_ROUNDS }
    }

    /// The logarithm of the case's time in each unit.
    fn logarithms(self, runs: &[&Evidence], last_rounds: &[u32], case: Case) -> Column {
        let figures = runs.iter().map(|run| run.figure(case));
        let times = match self {
            Self::Run => figures.map(|figure| Some(figure?.seconds)).collect_vec(),
            Self::Round | Self::Pair => figures
                .zip(last_rounds)
                .flat_map(|(figure, &last)| (1..=last).map(move |round| figure?.rounds.get(&round).copied()))
                .collect(),
        };
        times.into_iter().map(|time| Some(time?.0.ln())).collect()
    }
}

/// A value for each unit. A run that was cut short leaves gaps.
type Column = Vec<Option<f64>>;

pub struct Curve {
    pub series: Series,
    /// Those with enough evidence on both sides, ascending.
    pub sizes: Vec<Bytes>,
    /// Old and new, for each size.
    columns: Vec<[Column; 2]>,
    /// The same less the machine's drift, where runs are the unit and drift is allowed for.
    steadied: Vec<[Column; 2]>,
    pub unit: Unit,
    pub margin: Percent,
}

impl Curve {
    /// The curves of those `cases` that have enough evidence, each in the first of the `units` that covers most of it.
    pub fn all(sides: [&[&Evidence]; 2], cases: &BTreeSet<Case>, units: &[Unit], rules: &Rules) -> Vec<Self> {
        let last_round = |run: &&Evidence| {
            run.summary.values().flatten().filter_map(|figure| figure.rounds.keys().last().copied()).max().unwrap_or(0)
        };
        let last_rounds = sides.map(|runs| runs.iter().map(last_round).collect_vec());
        let runs = sides.concat();
        let plan = |run: &&Evidence| runs.iter().position(|other| other.has_plan_of(run));
        let plans = runs.iter().map(plan).collect_vec();
        let margin = |series: Series| {
            let having = runs.iter().zip(&plans).filter(|(run, _)| figures_of(&run.summary, series).next().is_some());
            let is_wide_enough = having.map(|(_, plan)| plan).all_equal() || rules.margin > MARGIN_BETWEEN_PLANS;
            if is_wide_enough { rules.margin } else { MARGIN_BETWEEN_PLANS }
        };
        let in_unit = |cases: &[Case], unit: Unit| {
            let (series, margin) = (cases[0].series, margin(cases[0].series));
            let mut curve = Self { series, sizes: Vec::new(), columns: Vec::new(), steadied: Vec::new(), unit, margin };
            let columns_of = |case| [0, 1].map(|side| unit.logarithms(sides[side], &last_rounds[side], case));
            for &case in cases {
                let columns = columns_of(case);
                if shift(std::slice::from_ref(&columns), unit).is_some() {
                    if unit == Unit::Run && series != Series::CONTROL && !rules.whole_system {
                        let control = columns_of(Series::CONTROL.at(case.size));
                        curve.steadied.push([0, 1].map(|side| less_drift(&columns[side], &control[side])));
                    }
                    curve.sizes.push(case.size);
                    curve.columns.push(columns);
                }
            }
            curve
        };
        let cases = cases.iter().copied().collect_vec();
        let curves = cases.chunk_by(|a, b| a.series == b.series).filter_map(|cases| {
            units.iter().map(|&unit| in_unit(cases, unit)).min_by_key(|curve| cases.len() - curve.sizes.len())
        });
        curves.filter(|curve| !curve.sizes.is_empty()).collect()
    }

    /// The shift of the mean over these of its sizes.
    pub fn shift(&self, sizes: Range<usize>) -> Option<Shift> {
        let whole = shift(&self.columns[sizes.clone()], self.unit)?;
        // Drift has an allowance of its own, and must not count as noise as well.
        Some(match self.steadied.get(sizes).and_then(|columns| shift(columns, self.unit)) {
            Some(steadied) if steadied.variance < whole.variance => Shift { mean: whole.mean, ..steadied },
            _ => whole,
        })
    }
}

fn less_drift(column: &Column, control: &Column) -> Column {
    column.iter().zip(control).map(|(&time, &control)| Some(time? - DRIFT_OF_TRANSFERS * control?)).collect()
}

fn shift(columns: &[[Column; 2]], unit: Unit) -> Option<Shift> {
    let [old, new] = [0, 1].map(|side| {
        let mean = move |index: usize| {
            Some(columns.iter().map(|column| column[side][index]).sum::<Option<f64>>()? / columns.len() as f64)
        };
        (0..columns[0][side].len()).map(mean)
    });
    if unit == Unit::Pair {
        let differences = old.zip(new).filter_map(|(old, new)| Some(new? - old?)).collect_vec();
        return (differences.len() >= unit.fewest()).then(|| Shift::of(&differences));
    }
    let (old, new) = (old.flatten().collect_vec(), new.flatten().collect_vec());
    (old.len().min(new.len()) >= unit.fewest()).then(|| Shift::between(&old, &new))
}
