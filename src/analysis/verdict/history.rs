//! A device's runs in order, and the runs at which lasting changes began.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
};

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use statrs::statistics::Statistics;

use super::{
    Change, Direction, Evidence, FEWEST_ROUNDS, FEWEST_RUNS, Lapse, Rules, Span, Standing, Unit,
    curve::Curve,
    drift::is_control,
    same_history,
    scan::{LEVEL, Scan},
    standing::Standings,
};
use crate::{
    case::{Case, Series},
    units::Seconds,
};

/// How many runs on each side of a step are looked at. Few find a short episode, and more find a smaller step.
const REACHES: [usize; 2] = [FEWEST_RUNS, 2 * FEWEST_RUNS];

pub struct History<'a> {
    /// Oldest first.
    pub runs: Vec<&'a Evidence>,
    /// By run.
    pub steps: Vec<Step<'a>>,
    /// Whether there are enough runs to tell a lasting change.
    pub judged: bool,
    /// Each case's first time under each method revision.
    first: BTreeMap<(Case, u32), Seconds>,
}

/// What began at one run, and held for at least [`FEWEST_RUNS`].
pub struct Step<'a> {
    pub before: &'a Evidence,
    pub run: &'a Evidence,
    pub changes: Vec<Change>,
    /// Cases that broke or were mended.
    pub lapses: Vec<Lapse>,
}

impl<'a> History<'a> {
    /// One for each device.
    pub fn all(runs: &'a [Evidence], rules: Rules) -> Vec<Self> {
        let mut devices = Vec::<Vec<&Evidence>>::new();
        for run in runs.iter().sorted_by_key(|run| (run.environment.order(), &run.name)) {
            let fits = |runs: &&mut Vec<&Evidence>| {
                let kinds = runs.iter().unique_by(|other| &other.environment.setup.device.name);
                kinds.chain(runs.last()).all(|other| same_history(&other.environment, &run.environment))
            };
            match devices.iter_mut().find(fits) {
                Some(runs) => runs.push(run),
                None => devices.push(vec![run]),
            }
        }
        devices.into_iter().map(|runs| Self::of(runs, rules)).collect()
    }

    fn of(runs: Vec<&'a Evidence>, rules: Rules) -> Self {
        let comparable = runs.iter().copied().filter(|run| counts(run));
        let by_revision = comparable.into_group_map_by(|run| run.environment.method_revision);
        let steps = by_revision.values().flat_map(|runs| steps(runs, rules));
        // Later entries win, so the runs that are judged come last, and the earliest of them last of all.
        let figures = runs.iter().rev().sorted_by_key(|run| counts(run)).flat_map(|run| {
            let revision = run.environment.method_revision;
            run.summary
                .iter()
                .filter_map(move |(&case, outcome)| Some(((case, revision), outcome.as_ref().ok()?.seconds)))
        });
        Self {
            first: figures.collect(),
            steps: steps.sorted_by_key(|step| step.run.environment.order()).collect(),
            judged: by_revision.values().any(|runs| runs.len() >= 2 * FEWEST_RUNS),
            runs,
        }
    }

    /// Every case that has a figure in some run, in order.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.first.keys().map(|&(case, _)| case).dedup()
    }

    /// The geometric mean of how many times as fast as in their first run these cases were in this one.
    pub fn speed(&self, run: &Evidence, cases: impl IntoIterator<Item = Case>) -> Option<f64> {
        let first = |case| self.first.get(&(case, run.environment.method_revision));
        let speeds = cases.into_iter().filter_map(|case| Some(first(case)?.0 / run.figure(case)?.seconds.0));
        Some(speeds.geometric_mean()).filter(|speed| speed.is_finite())
    }
}

/// Whether a run is held against others. Those of `ab` shared the machine with a second worker.
pub fn counts(run: &Evidence) -> bool {
    run.environment.partner.is_none() && run.rounds() >= FEWEST_ROUNDS
}

/// Each series is followed through the runs that measured it, whatever others lie between them.
fn steps<'a>(runs: &[&'a Evidence], rules: Rules) -> Vec<Step<'a>> {
    let plans = runs.iter().map(|run| run.cases().map(|case| case.series).collect::<BTreeSet<_>>()).collect_vec();
    let measured_in = |series: &Series| plans.iter().positions(|plan| plan.contains(series)).collect_vec();
    let groups = plans.iter().flatten().copied().unique().into_group_map_by(measured_in);
    let level = LEVEL / groups.len() as f64;
    let found = groups.into_iter().sorted().flat_map(|(indices, series)| {
        steps_of(&series, &indices.into_iter().map(|index| runs[index]).collect_vec(), rules, level)
    });
    let by_run = found.into_group_map_by(|step| &step.run.name).into_values();
    let merged = by_run.map(|steps| {
        let changes = steps.iter().flat_map(|step| step.changes.clone());
        let lapses = steps.iter().flat_map(|step| step.lapses.clone()).collect();
        Step { changes: changes.sorted_by(Change::worst_first).collect(), lapses, ..steps[0] }
    });
    merged.collect()
}

fn steps_of<'a>(series: &[Series], runs: &[&'a Evidence], rules: Rules, level: f64) -> Vec<Step<'a>> {
    let places = FEWEST_RUNS..(runs.len() + 1).saturating_sub(FEWEST_RUNS);
    let trials = iproduct!(places.clone(), REACHES).collect_vec();
    let level = level / trials.len() as f64;
    let found = trials.par_iter().flat_map_iter(|&(place, reach)| {
        iter::repeat(place).zip(changes(series, around(runs, place, reach), rules, level))
    });
    let mut by_place = surest(found.collect()).into_iter().into_group_map();
    let steps = places.map(|place| {
        let mut lapses = lapses(around(runs, place, FEWEST_RUNS));
        lapses.retain(|lapse| series.contains(&lapse.span.series));
        Step { before: runs[place - 1], run: runs[place], changes: by_place.remove(&place).unwrap_or_default(), lapses }
    });
    steps.filter(|step| !step.changes.is_empty() || !step.lapses.is_empty()).collect()
}

fn around<'r, 'a>(runs: &'r [&'a Evidence], place: usize, reach: usize) -> [&'r [&'a Evidence]; 2] {
    [&runs[place.saturating_sub(reach)..place], &runs[place..runs.len().min(place + reach)]]
}

fn changes(series: &[Series], sides: [&[&Evidence]; 2], rules: Rules, level: f64) -> Vec<Change> {
    // A change can begin only at a run that measured the case.
    let measured = sides[1][0].summary.iter().filter(|(_, outcome)| outcome.is_ok()).map(|(&case, _)| case);
    let cases = measured.filter(|case| is_control(case.series) || series.contains(&case.series)).collect();
    // A stray run of other cases would widen the margin.
    let alike = sides.map(|runs| runs.iter().copied().filter(|run| run.has_plan_of(sides[1][0])).collect_vec());
    let sides = if alike.iter().all(|runs| runs.len() >= FEWEST_RUNS) { [&*alike[0], &*alike[1]] } else { sides };
    let curves = Curve::all(sides, &cases, &[Unit::Run], &rules);
    let scan = Scan::new(&curves, &rules, level);
    let changes = [Direction::Slower, Direction::Faster].into_iter().flat_map(|direction| scan.changes(direction));
    changes.filter(|change| series.contains(&change.span.series)).collect()
}

/// A step shows from the runs beside it too, more faintly.
fn surest(found: Vec<(usize, Change)>) -> Vec<(usize, Change)> {
    let meet = |a: Span, b: Span| a.from_bytes <= b.to_bytes && b.from_bytes <= a.to_bytes;
    let alike = found.into_iter().into_group_map_by(|(_, change)| (change.span.series, change.direction));
    let alike = alike.into_iter().sorted_by_key(|&(key, _): &((Series, Direction), _)| key);
    let kept = alike.flat_map(|(_, found)| {
        let mut kept = Vec::<(usize, Change)>::new();
        for (place, change) in found.into_iter().sorted_by(|a, b| b.1.sureness.total_cmp(&a.1.sureness)) {
            if !kept.iter().any(|(at, surer)| at.abs_diff(place) < FEWEST_RUNS && meet(surer.span, change.span)) {
                kept.push((place, change));
            }
        }
        kept
    });
    kept.collect()
}

/// The cases that were fine in every run on one side, and had a finding in every run on the other.
fn lapses(sides: [&[&Evidence]; 2]) -> Vec<Lapse> {
    let steady = |runs: &[&Evidence], case: Case| {
        let standings = runs.iter().map(|&run| Standing::of(&[run], case).0);
        standings.map(|standing| (standing == Standing::Ok, standing.is_finding())).all_equal()
    };
    let standings = Standings::of(sides);
    let unsteady: BTreeSet<_> =
        standings.cases().filter(|&case| !sides.iter().all(|runs| steady(runs, case))).collect();
    standings.lapses(&unsteady).into_iter().filter(|lapse| lapse.broke() || lapse.was_mended()).collect()
}
