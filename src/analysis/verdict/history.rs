//! A device's runs in order, and the runs at which lasting changes began.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
};

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use statrs::statistics::Statistics;

use super::{
    CaseStatus, Change, Evidence, FEWEST_ROUNDS, FEWEST_RUNS, Loss, Rules, Span, StatusChange,
    model::{Curve, LEVEL, Scan, Unit},
    same_history,
    status::{Meaning, Outcome, Statuses},
};
use crate::{
    case::{Case, Series},
    units::Seconds,
};

/// How many runs on each side of a step are looked at. Few find a short episode, and more find a smaller step.
const REACHES: [usize; 2] = [FEWEST_RUNS, 2 * FEWEST_RUNS];

type Revision = (u32, u32);

pub struct History<'a> {
    /// Oldest first.
    pub runs: Vec<&'a Evidence>,
    /// By run.
    pub steps: Vec<Step<'a>>,
    /// By run.
    pub breaks: Vec<Break<'a>>,
    /// Whether any series has enough runs to tell a lasting change.
    pub judged: bool,
    /// Each case's first time under each revision of its series.
    first: BTreeMap<(Case, Revision), Seconds>,
}

/// What began at one run, and held for at least [`FEWEST_RUNS`].
pub struct Step<'a> {
    pub before: &'a Evidence,
    pub run: &'a Evidence,
    pub changes: Vec<Change>,
    /// Cases that broke, were lost or were fixed.
    pub statuses: Vec<StatusChange>,
    pub lost: Vec<Loss>,
}

/// From this run on clbandwidth measured these series in another way, so their times start afresh.
pub struct Break<'a> {
    pub run: &'a Evidence,
    pub series: Vec<Series>,
}

impl<'a> History<'a> {
    /// One for each device.
    pub fn all(runs: &'a [Evidence], rules: &Rules) -> Vec<Self> {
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

    fn of(runs: Vec<&'a Evidence>, rules: &Rules) -> Self {
        let comparable = runs.iter().copied().filter(|run| counts(run)).collect_vec();
        let tracks = Track::all(&comparable);
        let level = LEVEL / tracks.len() as f64;
        let steps = tracks.iter().flat_map(|track| track.steps(rules, level)).chain(lasting_losses(&comparable));

        // Later entries win, so the runs that are judged come last, and the earliest of them last of all.
        let figures = runs.iter().rev().sorted_by_key(|run| counts(run)).flat_map(|run| {
            let key = |case: Case| (case, run.environment.revision(case.series));
            run.summary.iter().filter_map(move |(&case, outcome)| Some((key(case), outcome.as_ref().ok()?.seconds)))
        });
        Self {
            first: figures.collect(),
            steps: merge_by_run(steps),
            breaks: breaks(&runs),
            judged: tracks.iter().any(|track| track.runs.len() >= 2 * FEWEST_RUNS),
            runs,
        }
    }

    /// Every case that has a figure in some run, in order.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.first.keys().map(|&(case, _)| case).dedup()
    }

    /// The geometric mean of how many times as fast as in their first run these cases were in this one.
    pub fn speed(&self, run: &Evidence, cases: impl IntoIterator<Item = Case>) -> Option<f64> {
        let first = |case: Case| self.first.get(&(case, run.environment.revision(case.series)));
        let speeds = cases.into_iter().filter_map(|case| Some(first(case)?.0 / run.figure(case)?.seconds.0));
        Some(speeds.geometric_mean()).filter(|speed| speed.is_finite())
    }
}

/// Whether a run is compared with others. Those of `ab` shared the machine with a second worker.
pub fn counts(run: &Evidence) -> bool {
    run.environment.partner.is_none() && run.rounds() >= FEWEST_ROUNDS
}

fn series_of(run: &Evidence) -> BTreeSet<Series> {
    run.cases().map(|case| case.series).collect()
}

fn breaks<'a>(runs: &[&'a Evidence]) -> Vec<Break<'a>> {
    let mut latest = BTreeMap::new();
    let at_each_run = runs.iter().map(|&run| {
        let is_revised = |&series: &Series| {
            let revision = run.environment.revision(series);
            latest.insert(series, revision).is_some_and(|before| before != revision)
        };
        Break { run, series: series_of(run).into_iter().filter(is_revised).collect() }
    });
    at_each_run.filter(|it| !it.series.is_empty()).collect()
}

/// Series, and all the runs that measured them in one way, whatever others lie between those.
struct Track<'a> {
    series: Vec<Series>,
    runs: Vec<&'a Evidence>,
}

impl<'a> Track<'a> {
    fn all(runs: &[&'a Evidence]) -> Vec<Self> {
        let measured = runs.iter().enumerate().flat_map(|(index, run)| {
            series_of(run).into_iter().map(move |series| ((series, run.environment.revision(series)), index))
        });
        let by_runs = measured.into_group_map().into_iter().map(|((series, _), indices)| (indices, series));
        let tracks = by_runs.into_group_map().into_iter().sorted();
        tracks.map(|(indices, series)| Self { series, runs: indices.iter().map(|&at| runs[at]).collect() }).collect()
    }

    fn steps(&self, rules: &Rules, level: f64) -> Vec<Step<'a>> {
        let trials = iproduct!(places(&self.runs), REACHES).collect_vec();
        let level = level / trials.len() as f64;
        let found = trials.par_iter().flat_map_iter(|&(place, reach)| {
            iter::repeat(place).zip(self.changes(around(&self.runs, place, reach), rules, level))
        });
        let mut by_place = surest(found.collect()).into_iter().into_group_map();
        let step = |place| Step {
            changes: by_place.remove(&place).unwrap_or_default(),
            statuses: self.status_changes(around(&self.runs, place, FEWEST_RUNS)),
            ..Step::at(&self.runs, place)
        };
        places(&self.runs).map(step).collect()
    }

    fn changes(&self, sides: [&[&Evidence]; 2], rules: &Rules, level: f64) -> Vec<Change> {
        // A change can begin only at a run that measured the case.
        let measured = sides[1][0].summary.iter().filter(|(_, outcome)| outcome.is_ok()).map(|(&case, _)| case);
        let cases = measured.filter(|case| self.series.contains(&case.series)).collect();
        let mut curves = Curve::all(sides, &cases, rules);
        curves.retain(|curve| curve.unit() == Unit::Run);
        Scan::new(&curves, rules, level).changes()
    }

    /// Of the cases that were fine in every run on one side, and in none on the other.
    fn status_changes(&self, sides: [&[&Evidence]; 2]) -> Vec<StatusChange> {
        let is_steady = |runs: &[&Evidence], case: Case| {
            let statuses = runs.iter().map(|&run| Outcome::of(&[run], case).status);
            statuses.map(|status| (status == CaseStatus::Ok, status.is_finding())).all_equal()
        };
        let is_wanted =
            |case: Case| self.series.contains(&case.series) && sides.iter().all(|runs| is_steady(runs, case));
        let mut changes = Statuses::of(sides, is_wanted).changes(&BTreeSet::new());
        changes.retain(|change| matches!(change.meaning, Meaning::Broken | Meaning::Lost | Meaning::Fixed));
        changes
    }
}

impl<'a> Step<'a> {
    fn at(runs: &[&'a Evidence], place: usize) -> Self {
        Self { before: runs[place - 1], run: runs[place], changes: Vec::new(), statuses: Vec::new(), lost: Vec::new() }
    }
}

/// The indices that have enough runs before them, and enough from them on.
fn places(runs: &[&Evidence]) -> impl Iterator<Item = usize> + Clone + use<> {
    FEWEST_RUNS..(runs.len() + 1).saturating_sub(FEWEST_RUNS)
}

fn around<'r, 'a>(runs: &'r [&'a Evidence], place: usize, reach: usize) -> [&'r [&'a Evidence]; 2] {
    [&runs[place.saturating_sub(reach)..place], &runs[place..runs.len().min(place + reach)]]
}

fn lasting_losses<'a>(runs: &[&'a Evidence]) -> Vec<Step<'a>> {
    let step = |place: usize| {
        let [before, after] = around(runs, place, FEWEST_RUNS);
        let mut lost = Loss::between(runs[place - 1], runs[place]);
        lost.retain(|loss| iproduct!(before, after).all(|(old, new)| Loss::between(old, new).contains(loss)));
        Step { lost, ..Step::at(runs, place) }
    };
    places(runs).map(step).collect()
}

/// One step for each run at which anything began, oldest first.
fn merge_by_run<'a>(steps: impl Iterator<Item = Step<'a>>) -> Vec<Step<'a>> {
    let steps = steps.filter(|step| !(step.changes.is_empty() && step.statuses.is_empty() && step.lost.is_empty()));
    let mut merged = Vec::<Step>::new();
    for step in steps.sorted_by_key(|step| (step.run.environment.order(), &step.run.name)) {
        match merged.last_mut().filter(|last| last.run.name == step.run.name) {
            Some(last) => {
                last.changes.extend(step.changes);
                last.statuses.extend(step.statuses);
                last.lost.extend(step.lost);
            }
            None => merged.push(step),
        }
    }
    merged.iter_mut().for_each(|step| step.changes.sort_by(Change::worst_first));
    merged
}

/// A step shows from the runs beside it too, with a smaller t statistic.
fn surest(found: Vec<(usize, Change)>) -> Vec<(usize, Change)> {
    let meet = |a: Span, b: Span| a.from_bytes <= b.to_bytes && b.from_bytes <= a.to_bytes;
    let alike = found.into_iter().into_group_map_by(|(_, it)| (it.span.series, it.measure, it.direction));
    let kept = alike.into_values().flat_map(|found| {
        let mut kept = Vec::<(usize, Change)>::new();
        for (place, change) in found.into_iter().sorted_by(|a, b| b.1.t_statistic.total_cmp(&a.1.t_statistic)) {
            if !kept.iter().any(|(at, surer)| at.abs_diff(place) < FEWEST_RUNS && meet(surer.span, change.span)) {
                kept.push((place, change));
            }
        }
        kept
    });
    kept.collect()
}
