use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use rayon::prelude::*;

use super::{Change, Comparison, Evidence, Rules, Span, Unit};
use crate::{
    case::{Case, Job, Series, Suite, Timing, Variant},
    store::{Environment, Row, Run},
    testing::{normal, seeded},
    units::{Bytes, Seconds},
};

/// An invented device on an invented machine. All figures are logarithms.
#[derive(Clone, Copy)]
struct World {
    suite: Suite,
    /// The standard deviation of each series' own noise. A series that ignores the machine has a tenth of it.
    noise: f64,
    /// That of the machine's speed from moment to moment.
    wander: f64,
    /// How much slower the machine is for the new side.
    drift: f64,
}

const STEADY: World = World { suite: Suite::Quick, noise: 0.1, wander: 0.0, drift: 0.0 };
const BUSY: World = World { suite: Suite::Standard, noise: 0.05, wander: 0.1, drift: 0.0 };

fn ignores_machine(series: Series) -> bool {
    series.job == Job::OnDevice || series.variant == Variant::Pinned
}

impl World {
    fn run(self, name: &str, random: &mut fastrand::Rng, drift: f64, driver: impl Fn(Case) -> f64) -> Evidence {
        let (all, mut rows) = (self.suite.series(), Vec::new());
        for (round, size) in iproduct!(1..=10, self.suite.sizes().0) {
            let machine = drift + self.wander * normal(random);
            for case in all.iter().map(|series| series.at(size)) {
                let noise = self.noise * normal(random);
                let log = driver(case) + if ignores_machine(case.series) { 0.1 * noise } else { machine + noise };
                let seconds = Seconds(log.exp());
                let timing = Timing { seconds, worst: seconds, cpu: seconds, ..Timing::default() };
                rows.push(Row { round, case, outcome: Ok(timing) });
            }
        }
        Evidence::of(&Run { name: name.into(), folder: name.into(), environment: Environment::default(), rows })
    }

    /// `count` runs on each side.
    fn sides(self, count: usize, is_paired: bool, seed: u64, driver: impl Fn(Case) -> f64) -> [Vec<Evidence>; 2] {
        let mut random = fastrand::Rng::with_seed(seed);
        let pairs = (0..count).map(|index| {
            let mut old = self.run(&format!("old{index}"), &mut random, 0.0, |_| 0.0);
            let mut new = self.run(&format!("new{index}"), &mut random, self.drift, &driver);
            if is_paired {
                (old.environment.partner, new.environment.partner) = (Some(new.name.clone()), Some(old.name.clone()));
            }
            (old, new)
        });
        let (old, new): (Vec<_>, Vec<_>) = pairs.unzip();
        [old, new]
    }

    fn sides_by(self, unit: Unit, seed: u64, driver: impl Fn(Case) -> f64) -> [Vec<Evidence>; 2] {
        self.sides(if unit == Unit::Run { 3 } else { 1 }, unit == Unit::Pair, seed, driver)
    }

    /// What is reported as slower in each of a few comparisons of single runs.
    fn slowdowns(self, trials: u64, driver: impl Fn(Case) -> f64 + Sync) -> Vec<Vec<Span>> {
        let trial = |seed| judge(&self.sides(1, false, seed, &driver), |found| spans(&found.slower));
        (0..trials).into_par_iter().map(trial).collect()
    }
}

fn judge<T>(sides: &[Vec<Evidence>; 2], look: impl FnOnce(Comparison) -> T) -> T {
    let [old, new] = sides.each_ref().map(|runs| runs.iter().collect_vec());
    look(Comparison::of(&old, &new, &Rules::default()))
}

fn spans(changes: &[Change]) -> Vec<Span> {
    changes.iter().map(|change| change.span).collect()
}

fn slowing(span: Span, by: f64) -> impl Fn(Case) -> f64 {
    move |case| if case.series == span.series && span.sizes().contains(&case.size) { by } else { 0.0 }
}

fn large_sizes_of(series: &str) -> Span {
    Span { series: series.parse().unwrap(), from_bytes: Bytes::mib(1), to_bytes: Bytes::mib(32) }
}

fn any_unit() -> impl Strategy<Value = Unit> {
    prop::sample::select(&[Unit::Round, Unit::Pair, Unit::Run])
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn swapping_the_sides_swaps_slower_and_faster(
        unit in any_unit(), seed: u64, steps in prop::collection::vec((-1.0..1.0, 12..25_u32), Suite::Quick.series().len()),
    ) {
        let series = Suite::Quick.series();
        let [old, new] = STEADY.sides_by(unit, seed, |case| {
            let (step, from) = steps[series.binary_search(&case.series).unwrap()];
            if case.size.0 >= 1_u64 << from { step } else { 0.0 }
        });
        let plain = |changes: &[Change]| changes.iter().map(|it| (it.span, it.percent.to_string())).collect_vec();
        let forth = judge(&[old.clone(), new.clone()], |found| (found.unit, plain(&found.slower), plain(&found.faster)));
        let back = judge(&[new, old], |found| (unit, plain(&found.faster), plain(&found.slower)));
        prop_assert_eq!(forth, back);
    }

    #[test]
    fn a_clear_step_is_reported_at_its_own_sizes_alone(
        unit in any_unit(), seed: u64, series in 0..8_usize, one in 12..=24_u32, other in 12..=24_u32,
    ) {
        let (from_bytes, to_bytes) = (Bytes(1 << one.min(other)), Bytes(1 << one.max(other)));
        let span = Span { series: Suite::Quick.series()[series], from_bytes, to_bytes };
        let found = judge(&STEADY.sides_by(unit, seed, slowing(span, 1.0)), |it| [spans(&it.slower), spans(&it.faster)]);
        prop_assert_eq!(found, [vec![span], vec![]]);
    }
}

#[test]
fn a_machine_that_got_slower_or_faster_raises_no_alarm_whether_its_rounds_showed_that_or_not() {
    for (wander, drift) in iproduct!([0.0, 0.1], [-0.3, 0.3]) {
        assert_eq!(World { wander, drift, ..BUSY }.slowdowns(4, |_| 0.0).concat(), [], "{wander}, {drift}");
    }
}

#[test]
fn a_slowdown_shows_though_a_faster_machine_makes_up_for_it() {
    let span = large_sizes_of("upload/map/none/plain");
    assert_eq!(World { drift: -0.3, ..BUSY }.slowdowns(3, slowing(span, 0.3)), [[span]; 3]);
}

#[test]
fn a_slower_machine_is_no_excuse_for_a_series_that_does_not_follow_it() {
    let span = large_sizes_of("download/read-write/none/pinned");
    assert_eq!(World { drift: 0.3, ..BUSY }.slowdowns(3, slowing(span, 0.08)), [[span]; 3]);
}

#[test]
fn the_other_series_excuse_nothing_that_the_controls_do_not_confirm() {
    let all_but_one =
        |by: f64| move |case: Case| if case.series.is_control() || case.series.job == Job::MapCall { 0.0 } else { by };
    assert_eq!(BUSY.slowdowns(3, all_but_one(-0.4)).concat(), []);
    let slowed =
        Suite::Standard.series().into_iter().filter(|series| all_but_one(1.0)(series.at(Bytes(1))) > 0.0).count();
    for found in BUSY.slowdowns(3, all_but_one(0.4)) {
        assert_eq!(found.iter().map(|span| span.series).unique().count(), slowed);
    }
}

#[test]
fn the_threaded_methods_are_no_excuse_for_each_other() {
    let is_threaded = |series: Series| series.method.facts().uses_threads && !series.is_control();
    let found =
        BUSY.slowdowns(1, |case| if is_threaded(case.series) && case.size >= Bytes::mib(2) { 0.6 } else { 0.0 });
    let threaded = Suite::Standard.series().into_iter().filter(|&series| is_threaded(series)).collect_vec();
    assert_eq!(found[0].iter().map(|span| span.series).sorted().collect_vec(), threaded);
}

#[test]
fn recordings_of_ab_stay_pairs_and_more_of_them_show_less() {
    let detectable = |count| {
        let [old, mut new] = STEADY.sides(count, true, 1, |_| 0.0);
        new.reverse();
        judge(&[old, new], |found| {
            assert_eq!(found.unit, Unit::Pair);
            found.sensitivity[0].percent.0
        })
    };
    assert!(detectable(4) < 0.7 * detectable(1), "{} and {}", detectable(4), detectable(1));
}

#[test]
fn a_slowdown_that_would_have_shown_does_show() {
    let span = Span { series: Suite::Quick.series()[0], from_bytes: Bytes::mib(2), to_bytes: Bytes::mib(16) };
    for world in [STEADY, World { drift: -0.3, ..STEADY }, World { suite: Suite::Quick, drift: 0.2, ..BUSY }] {
        let trial = |seed, size: f64| {
            judge(&world.sides(1, false, seed, slowing(span, size)), |found| {
                let claim = found.sensitivity.iter().find(|claim| claim.series == span.series).unwrap();
                (claim.percent.logarithm(), !found.slower.is_empty())
            })
        };
        let found = |share: f64| (0..20).filter(|&seed| trial(seed, share * trial(seed, 0.0).0).1).count();
        assert!(
            found(1.0) >= 16 && found(0.3) <= 4,
            "{} and {} of 20, with a drift of {}",
            found(1.0),
            found(0.3),
            world.drift
        );
    }
}
