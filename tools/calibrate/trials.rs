//! What is done to the new side, and whether the verdict finds it.

use std::fmt;

use clbandwidth::{
    analysis::verdict::{Change, Comparison, Evidence, FEWEST_RUNS, Measure, Round, Rules, Verdict, history::History},
    case::{Case, Job, Method, Series, Variant},
    units::{Bytes, Seconds},
};
use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use crate::designs::{Design, Sides};

/// A trial slows one series from this size up.
const FROM: Bytes = Bytes::mib(1);
pub const FACTORS: [f64; 5] = [1.1, 1.2, 1.3, 1.5, 2.0];
/// For each of the [`OTHERS`], and for `history`.
const FEW_TRIALS: usize = 24;

type Trial = fn(&Design) -> Share;
pub const OTHERS: [(&str, Trial); 5] = [
    ("pinned, 1.08x", pinned),
    ("threaded methods, 1.8x", threaded),
    ("all series, 2x", everything),
    ("CPU time, 2x", cpu_time),
    ("10 ms in every tenth write", stalls),
];

#[derive(Clone, Copy)]
pub struct Share {
    hits: usize,
    of: usize,
}

impl Share {
    fn of(outcomes: impl IntoIterator<Item = bool>) -> Self {
        let outcomes = outcomes.into_iter().collect_vec();
        Self { hits: outcomes.iter().filter(|&&is_hit| is_hit).count(), of: outcomes.len() }
    }
}

/// Rounded down.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (100 * self.hits).checked_div(self.of) {
            Some(percent) => write!(f, "{percent}% ({} of {})", self.hits, self.of),
            None => write!(f, "-"),
        }
    }
}

/// False alarms, and comparisons without a verdict. Each alarm is printed.
pub fn unchanged(design: &Design) -> (Share, Share) {
    let verdicts = design.comparisons.par_iter().map(|[old, new]| {
        let comparison = Comparison::of(old, new, &design.rules);
        if let Some(change) = comparison.slower.first() {
            let line = clbandwidth::report::comparison::change(change);
            clbandwidth::text::remark(format!("false alarm, {} against {}: {line}", old[0].name, new[0].name));
        }
        comparison.verdict()
    });
    let verdicts: Vec<_> = verdicts.collect();
    [Verdict::Regression, Verdict::NoVerdict].map(|kind| Share::of(verdicts.iter().map(|&it| it == kind))).into()
}

/// How often each of the [`FACTORS`] is found. And how often the smallest that is found is reported in that series alone,
/// with both ends of its range within one size.
pub fn one_series_slower(design: &Design, trials: usize) -> ([Share; FACTORS.len()], Share) {
    let outcomes = sample(design, trials, |_| true).into_par_iter().map(|(sides, series)| {
        let largest = sides[1][0].timed.keys().filter(|case| case.series == series).map(|case| case.size).max()?;
        let is_near =
            |it: &Change| (FROM / 2..=FROM * 2).contains(&it.span.from_bytes) && it.span.to_bytes >= largest / 2;
        // A larger factor than one that is found is found too, and is not tried.
        FACTORS.into_iter().find_map(|factor| {
            let found = slower(design, sides, multiply(Measure::Time, factor, large_sizes_of(series)));
            let is_exact = matches!(&found[..], [only] if is_near(only));
            found.iter().any(|change| change.span.series == series).then_some((factor, is_exact))
        })
    });
    let outcomes: Vec<_> = outcomes.collect();
    let found = |factor| Share::of(outcomes.iter().map(|outcome| outcome.is_some_and(|(least, _)| least <= factor)));
    (FACTORS.map(found), Share::of(outcomes.iter().flatten().map(|&(_, is_exact)| is_exact)))
}

fn pinned(design: &Design) -> Share {
    let is_pinned = |series: Series| series.variant == Variant::Pinned;
    found_in_its_series(design, is_pinned, |series| multiply(Measure::Time, 1.08, large_sizes_of(series)))
}

fn threaded(design: &Design) -> Share {
    let is_threaded = |series: Series| series.method.facts().uses_threads && !series.is_control();
    let applies = move |case: Case| is_threaded(case.series) && case.size >= FROM;
    found_at_all(design, is_threaded, || multiply(Measure::Time, 1.8, applies))
}

fn everything(design: &Design) -> Share {
    found_at_all(design, |_| true, || multiply(Measure::Time, 2.0, |case| !case.series.is_control()))
}

fn cpu_time(design: &Design) -> Share {
    found_in_its_series(design, |_| true, |series| multiply(Measure::Cpu, 2.0, large_sizes_of(series)))
}

/// A round has a stall if one of its transfers is a tenth one.
fn stalls(design: &Design) -> Share {
    const STALL: Seconds = Seconds(10e-3);
    // A round times a case for at least this long, and at least three times.
    const FILL: Seconds = Seconds(1e-3);
    let writes = |series: Series| series.job == Job::Upload && series.method == Method::ReadWrite;
    found_at_all(design, writes, || {
        let mut random = fastrand::Rng::with_seed(1);
        move |case: Case, round: &mut Round| {
            let time = round.logs[Measure::Time as usize].exp();
            if writes(case.series) && 10.0 * random.f64() < (FILL.0 / time).max(3.0) {
                let stall = &mut round.logs[Measure::Stall as usize];
                *stall = stall.max((STALL.0 / time).ln_1p());
            }
        }
    })
}

fn found_in_its_series<E: Edit>(
    design: &Design,
    suits: impl Fn(Series) -> bool,
    edit: impl Fn(Series) -> E + Sync,
) -> Share {
    let found = sample(design, FEW_TRIALS, suits)
        .into_par_iter()
        .map(|(sides, series)| slower(design, sides, edit(series)).iter().any(|change| change.span.series == series));
    Share::of(found.collect::<Vec<_>>())
}

/// Whether any series that `suits` is reported.
fn found_at_all<E: Edit>(design: &Design, suits: impl Fn(Series) -> bool + Sync, edit: impl Fn() -> E + Sync) -> Share {
    let comparisons = sample(design, usize::MAX, &suits).into_iter().map(|(sides, _)| sides);
    let comparisons = comparisons.unique_by(|&sides| std::ptr::from_ref(sides)).take(FEW_TRIALS).collect_vec();
    let found =
        comparisons.into_par_iter().map(|sides| slower(design, sides, edit()).iter().any(|it| suits(it.span.series)));
    Share::of(found.collect::<Vec<_>>())
}

/// The same comparisons and series every time.
fn sample<'a>(design: &'a Design, count: usize, suits: impl Fn(Series) -> bool) -> Vec<(&'a Sides<'a>, Series)> {
    let [old, new] = &design.comparisons[0];
    let series = large_series(new[0]).into_iter().filter(|&series| old[0].has_timed(series) && suits(series));
    shuffled(iproduct!(&design.comparisons, series.collect_vec()).collect(), count)
}

fn shuffled<T>(mut items: Vec<T>, count: usize) -> Vec<T> {
    fastrand::Rng::with_seed(1).shuffle(&mut items);
    items.truncate(count);
    items
}

/// The series that go on beyond [`FROM`].
fn large_series(run: &Evidence) -> Vec<Series> {
    let cases = run.timed.keys().filter(|case| case.size > FROM && !case.series.is_control());
    cases.map(|case| case.series).dedup().collect()
}

fn large_sizes_of(series: Series) -> impl Fn(Case) -> bool {
    move |case| case.series == series && case.size >= FROM
}

/// A change to one round of a case.
trait Edit: FnMut(Case, &mut Round) {}
impl<T: FnMut(Case, &mut Round)> Edit for T {}

fn multiply(measure: Measure, factor: f64, applies: impl Fn(Case) -> bool) -> impl Edit {
    move |case, round: &mut Round| {
        if applies(case) {
            round.logs[measure as usize] += factor.ln();
        }
    }
}

fn edited<'a>(runs: impl IntoIterator<Item = &'a Evidence>, mut edit: impl Edit) -> Vec<Evidence> {
    let mut runs = runs.into_iter().cloned().collect_vec();
    for (&case, rounds) in runs.iter_mut().flat_map(|run| &mut run.timed) {
        rounds.iter_mut().for_each(|round| edit(case, round));
    }
    runs
}

fn slower(design: &Design, [old, new]: &Sides, edit: impl Edit) -> Vec<Change> {
    let new = edited(new.iter().copied(), edit);
    Comparison::of(old, &new.iter().collect_vec(), &design.rules).slower
}

pub fn history(runs: &[Evidence]) -> Option<String> {
    const FACTOR: f64 = 1.5;
    let steps = |runs: &[Evidence]| {
        let steps = History::all(runs, &Rules::default()).into_iter().flat_map(|history| history.steps);
        let changes = steps.flat_map(|step| step.changes.into_iter().map(|it| (step.run.name.clone(), it.span.series)));
        changes.filter(|(_, series)| !series.is_control()).collect_vec()
    };
    let (before, after) = Some(runs.split_at(runs.len() / 2)).filter(|(before, _)| before.len() >= FEWEST_RUNS)?;
    // A history takes long, so each trial slows a few series at once.
    let chosen = shuffled(large_series(&runs[0]), FEW_TRIALS);
    let named = chosen.chunks(4).flat_map(|slowed| {
        let applies = |case: Case| slowed.contains(&case.series) && case.size >= FROM;
        let found = steps(&[before, &edited(after, multiply(Measure::Time, FACTOR, applies))].concat());
        slowed.iter().map(move |&series| found.contains(&(after[0].name.clone(), series)))
    });
    Some(format!(
        "`history` finds {} lasting changes in these runs. Of series that are {FACTOR}x slower from the middle run on, it \
         names that run for {}.",
        steps(runs).len(),
        Share::of(named)
    ))
}
