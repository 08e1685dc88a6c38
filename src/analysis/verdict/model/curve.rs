//! One series on both sides, with each round's controls beside it.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec4;
use itertools::Itertools;
use serde::Serialize;
use statrs::statistics::Statistics;

use super::{
    FEWEST_RUNS,
    sample::Sample,
    table::{Cells, Design, Table},
};
use crate::{
    analysis::verdict::{Evidence, FEWEST_ROUNDS, Measure, Rules},
    case::{Case, Series},
    units::Bytes,
};

/// The median of fewer other series is no gauge of the machine.
const FEWEST_OTHERS: usize = 4;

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
    pub fn of([old, new]: [&[&Evidence]; 2]) -> Self {
        let has_partner = |run: &&Evidence| new.iter().any(|other| run.is_partner_of(other));
        if old.len() == new.len() && old.iter().all(has_partner) {
            Self::Pair
        } else if old.len().min(new.len()) >= FEWEST_RUNS {
            Self::Run
        } else {
            Self::Round
        }
    }
}

pub struct Curve {
    pub series: Series,
    /// Those with enough rounds on both sides, ascending.
    pub sizes: Vec<Bytes>,
    unit: Unit,
    /// For each measure that can be judged. Time comes first.
    pub(super) tables: Vec<(Measure, Table)>,
}

impl Curve {
    /// The curves of those `cases` that have enough rounds of one revision.
    pub fn all(sides: [&[&Evidence]; 2], cases: &BTreeSet<Case>, rules: &Rules) -> Vec<Self> {
        let layout = Layout::of(sides);
        let judges_cpu = !sides.concat().iter().any(|run| run.has_impossible_cpu_times);
        let times = cases.iter().map(|&case| (case, layout.column(case, Measure::Time)));
        let cases = times.filter(|(_, column)| layout.has_enough(column)).map(|(case, _)| case).collect_vec();
        let measures = Measure::ALL.into_iter().filter(|&measure| measure != Measure::Cpu || judges_cpu);
        let measures = measures.map(|measure| (measure, Columns::of(&layout, &cases, measure, rules))).collect_vec();

        let curve = |cases: &[Case]| Self {
            series: cases[0].series,
            sizes: cases.iter().map(|case| case.size).collect(),
            unit: layout.unit_of(cases[0].series),
            tables: measures.iter().map(|(measure, columns)| (*measure, columns.table(&layout, cases))).collect(),
        };
        cases.chunk_by(|a, b| a.series == b.series).map(curve).collect()
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.sizes.iter().map(|&size| self.series.at(size))
    }
}

/// The series of these cases that no old run measured in the way of the latest new one.
pub fn revised_series(sides: [&[&Evidence]; 2], cases: &BTreeSet<Case>) -> BTreeSet<Series> {
    let series = cases.iter().map(|case| case.series).dedup();
    series.filter(|&series| !sides[0].iter().any(measures_alike(sides[1], series))).collect()
}

/// Whether a run measured the series, and in the way of the latest of `new` that did.
fn measures_alike(new: &[&Evidence], series: Series) -> impl Fn(&&Evidence) -> bool + use<> {
    let revision = new.iter().rfind(|run| run.has_timed(series)).map(|run| run.environment.revision(series));
    move |run| run.has_timed(series) && Some(run.environment.revision(series)) == revision
}

/// A value for each round of each run of both sides, in the order of a [`Layout`].
type Column = Vec<Option<f64>>;

/// Where each round lies in a column: first the old runs' rounds, then the new runs'.
struct Layout<'a> {
    sides: [Vec<&'a Evidence>; 2],
    /// The same number for each run, so that partners line up.
    rounds: usize,
    is_paired: bool,
}

impl<'a> Layout<'a> {
    fn of([old, new]: [&[&'a Evidence]; 2]) -> Self {
        let is_paired = Unit::of([old, new]) == Unit::Pair;
        let mut new = new.to_vec();
        if is_paired {
            new.sort_by_key(|run| old.iter().position(|other| run.is_partner_of(other)));
        }
        let rounds = old.iter().chain(&new).map(|run| run.last_round).max().unwrap_or(1).max(1) as usize;
        Self { sides: [old.to_vec(), new], rounds, is_paired }
    }

    fn unit_of(&self, series: Series) -> Unit {
        let is_alike = measures_alike(&self.sides[1], series);
        let [old, new] = self.sides.each_ref().map(|runs| runs.iter().copied().filter(&is_alike).collect_vec());
        if self.is_paired { Unit::Pair } else { Unit::of([&old, &new]) }
    }

    fn column(&self, case: Case, measure: Measure) -> Column {
        let is_alike = measures_alike(&self.sides[1], case.series);
        let mut column = vec![None; self.rounds * (self.sides[0].len() + self.sides[1].len())];
        for (run, cells) in self.sides.iter().flatten().zip(column.chunks_mut(self.rounds)) {
            for round in run.timed.get(&case).filter(|_| is_alike(run)).into_iter().flatten() {
                cells[round.number as usize - 1] = Some(round.logs[measure as usize]);
            }
        }
        column
    }

    /// Old and new.
    fn split<'c, T>(&self, column: &'c [T]) -> [&'c [T]; 2] {
        column.split_at(self.rounds * self.sides[0].len()).into()
    }

    fn has_enough(&self, column: &Column) -> bool {
        let [old, new] = self.split(column);
        let rounds = if self.is_paired {
            old.iter().zip(new).filter(|(old, new)| old.is_some() && new.is_some()).count()
        } else {
            old.iter().flatten().count().min(new.iter().flatten().count())
        };
        rounds >= FEWEST_ROUNDS
    }

    fn means(&self, column: &Column) -> [f64; 2] {
        self.split(column).map(|side| side.iter().flatten().mean())
    }

    /// A gap in a gauge of the machine gets its side's mean. A gauge that one side lacks is none.
    fn fill_gaps(&self, column: &Column) -> Option<Vec<f64>> {
        let sides = self.split(column).into_iter().zip(self.means(column));
        let filled = sides.flat_map(|(side, mean)| side.iter().map(move |value| value.unwrap_or(mean)));
        self.has_enough(column).then(|| filled.collect())
    }
}

/// One measure of all cases, and the gauges of the machine for it.
struct Columns {
    logs: BTreeMap<Case, Column>,
    controls: BTreeMap<Case, Vec<f64>>,
    /// For each case, the median of the other series at its size.
    typical: BTreeMap<Case, Vec<f64>>,
}

impl Columns {
    fn of(layout: &Layout, cases: &[Case], measure: Measure, rules: &Rules) -> Self {
        let logs: BTreeMap<_, _> = cases.iter().map(|&case| (case, layout.column(case, measure))).collect();
        // A pair has met one machine. A driver's busy threads add to the controls' CPU time too.
        if layout.is_paired || rules.whole_system || measure == Measure::Cpu {
            return Self { logs, controls: BTreeMap::new(), typical: BTreeMap::new() };
        }
        let by_size =
            logs.iter().filter(|(case, _)| !case.series.is_control()).into_group_map_by(|(case, _)| case.size);
        let controls = by_size.keys().flat_map(|&size| Series::CONTROLS.map(|control| control.at(size)));
        let controls = controls.filter_map(|case| Some((case, layout.fill_gaps(&layout.column(case, measure))?)));
        let typical = by_size.values().flat_map(|columns| medians_of_others(layout, columns)).collect();
        Self { controls: controls.collect(), typical, logs }
    }

    /// `cases` are of one series.
    fn table(&self, layout: &Layout, cases: &[Case]) -> Table {
        let is_control = cases[0].series.is_control();
        let control = |series: Series, case: &Case| self.controls.get(&series.at(case.size)).filter(|_| !is_control);
        let measured = Series::CONTROLS.map(|series| cases.iter().any(|case| control(series, case).is_some()));
        let has_typical = cases.iter().all(|case| self.typical.contains_key(case));

        let mut rounds = vec![Vec::with_capacity(cases.len()); self.logs[&cases[0]].len()];
        for case in cases {
            let [a, b, c] = Series::CONTROLS.map(|series| control(series, case));
            let gauges = [a, b, c, self.typical.get(case).filter(|_| has_typical)];
            for (index, log) in self.logs[case].iter().enumerate() {
                let machine = DVec4::from_array(gauges.map(|gauge| gauge.map_or(0.0, |values| values[index])));
                rounds[index].push(log.map(|log| Sample { log, machine }));
            }
        }
        let by_run =
            |rounds: &[Vec<Option<Sample>>]| -> Cells { rounds.chunks(layout.rounds).map(<[_]>::to_vec).collect() };
        let [old, new] = layout.split(&rounds);
        let cells = if layout.is_paired {
            let difference = |(old, new): (&Option<Sample>, &Option<Sample>)| Some((*new)? - (*old)?);
            let pairs = old.iter().zip(new).map(|(old, new)| old.iter().zip(new).map(difference).collect_vec());
            Design::Paired(by_run(&pairs.collect_vec()))
        } else {
            Design::Unpaired([old, new].map(by_run))
        };
        Table::new(&cells, cases.len(), measured.into(), has_typical)
    }
}

/// For each of the columns of one size, the median in each round of how far the others lie from their own means.
fn medians_of_others(layout: &Layout, columns: &[(&Case, &Column)]) -> Vec<(Case, Vec<f64>)> {
    let centres = columns.iter().map(|(_, column)| layout.means(column).mean()).collect_vec();
    let rounds = columns[0].1.len();
    let mut medians = vec![vec![None; rounds]; columns.len()];
    for round in 0..rounds {
        let deviation = |index: usize| Some((columns[index].1[round]? - centres[index], index));
        let ranked =
            (0..columns.len()).filter_map(deviation).sorted_unstable_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let others = ranked.len().saturating_sub(1);
        for (rank, &(_, index)) in ranked.iter().enumerate().filter(|_| others >= FEWEST_OTHERS) {
            let other = |place: usize| ranked[place + usize::from(place >= rank)].0;
            medians[index][round] = Some(other((others - 1) / 2).midpoint(other(others / 2)));
        }
    }
    let filled = columns.iter().zip(&medians).map(|((case, _), medians)| Some((**case, layout.fill_gaps(medians)?)));
    filled.flatten().collect()
}
