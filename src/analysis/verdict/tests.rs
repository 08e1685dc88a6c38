use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use rayon::prelude::*;

use super::{Change, Comparison, Evidence, Rules, Span, Unit, shift::*};
use crate::{
    analysis::summary::summarise,
    case::{Case, Job, Method, Suite, Timing},
    store::{Environment, Row},
    testing::seeded,
    units::{Bytes, Seconds},
};

/// Ten rounds of a suite, whose logarithms are `level` and noise with a standard deviation of 0.1.
fn run(name: &str, suite: Suite, random: &mut fastrand::Rng, level: impl Fn(Case) -> f64) -> Evidence {
    let rows = iproduct!(1..=10, suite.series(), suite.sizes().0).map(|(round, series, size)| {
        let noise = 0.1 * ((0..12).map(|_| random.f64()).sum::<f64>() - 6.0);
        let seconds = Seconds((level(series.at(size)) + noise).exp());
        Row {
            round,
            case: series.at(size),
            outcome: Ok(Timing { seconds, worst: seconds, cpu: seconds, ..Timing::default() }),
        }
    });
    Evidence { name: name.into(), environment: Environment::default(), summary: summarise(&rows.collect_vec()) }
}

fn sides(unit: Unit, seed: u64, level: impl Fn(Case) -> f64) -> [Vec<Evidence>; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = if unit == Unit::Run { 3 } else { 1 };
    let mut old = (0..count).map(|_| run("old", Suite::Quick, &mut random, |_| 0.0)).collect_vec();
    let mut new = (0..count).map(|_| run("new", Suite::Quick, &mut random, &level)).collect_vec();
    if unit == Unit::Pair {
        (old[0].environment.partner, new[0].environment.partner) = (Some("new".into()), Some("old".into()));
    }
    [old, new]
}

fn any_unit() -> impl Strategy<Value = Unit> {
    prop::sample::select(&[Unit::Round, Unit::Pair, Unit::Run])
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn swapping_the_sides_swaps_slower_and_faster(
        unit in any_unit(), seed: u64, steps in prop::collection::vec((-1.0..1.0, 12..25_u32), 9), whole_system: bool,
    ) {
        let series = Suite::Quick.series();
        let sides = sides(unit, seed, |case| {
            let (step, from) = steps[series.binary_search(&case.series).unwrap()];
            if case.size.0 >= 1_u64 << from { step } else { 0.0 }
        });
        let [old, new] = sides.each_ref().map(|runs| runs.iter().collect_vec());
        let rules = Rules { whole_system, ..Rules::default() };
        let (forth, back) = (Comparison::of(&old, &new, rules), Comparison::of(&new, &old, rules));
        let plain = |changes: &[Change]| changes.iter().map(|it| (it.span, it.percent, it.percent_low)).collect_vec();
        prop_assert_eq!(forth.unit, unit);
        prop_assert_eq!(plain(&forth.slower), plain(&back.faster));
        prop_assert_eq!(plain(&forth.faster), plain(&back.slower));
    }

    #[test]
    fn a_clear_step_is_reported_at_its_own_sizes_alone(
        unit in any_unit(), seed: u64, series in 0..8_usize, one in 12..=24_u32, other in 12..=24_u32,
    ) {
        let (from_bytes, to_bytes) = (Bytes(1 << one.min(other)), Bytes(1 << one.max(other)));
        let span = Span { series: Suite::Quick.series()[series], from_bytes, to_bytes };
        let inside = |case: Case| case.series == span.series && (from_bytes..=to_bytes).contains(&case.size);
        let sides = sides(unit, seed, |case| if inside(case) { 1.0 } else { 0.0 });
        let [old, new] = sides.each_ref().map(|runs| runs.iter().collect_vec());
        let comparison = Comparison::of(&old, &new, Rules::default());
        prop_assert_eq!(comparison.slower.iter().map(|change| change.span).collect_vec(), [span]);
        prop_assert!(comparison.faster.is_empty());
    }
}

/// In how many of so many trials a standard run is found slower, if its logarithms have moved by `level`.
fn alarms(trials: u64, level: impl Fn(Case) -> f64 + Sync) -> usize {
    let trial = |&seed: &u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let old = run("old", Suite::Standard, &mut random, |_| 0.0);
        let new = run("new", Suite::Standard, &mut random, &level);
        !Comparison::of(&[&old], &[&new], Rules::default()).slower.is_empty()
    };
    (0..trials).into_par_iter().filter(trial).count()
}

#[test]
fn series_that_do_not_follow_a_faster_host_are_no_slower_for_that() {
    assert!(alarms(100, |case| if matches!(case.series.job, Job::OnDevice | Job::MapCall) { 0.0 } else { -0.3 }) <= 1);
}

#[test]
fn busy_cores_slow_both_threaded_methods_and_a_driver_may_slow_one() {
    let both = [Method::Staged, Method::MapParallel];
    let slowing = |methods: &[Method], large: bool, by: f64| {
        let is_slowed = |case: Case| methods.contains(&case.series.method) && (case.size >= Bytes::mib(2)) == large;
        alarms(5, |case| if is_slowed(case) { by } else { 0.0 })
    };
    assert_eq!(slowing(&both, true, 0.6), 0);
    assert_eq!([slowing(&both[..1], true, 0.6), slowing(&both[1..], true, 0.6)], [5, 5]);
    // Small transfers use no threads, and busy cores explain only so much.
    assert_eq!([slowing(&both, false, 0.6), slowing(&both, true, 1.1)], [5, 5]);
}

#[test]
fn a_slowdown_shows_sooner_where_all_else_got_faster() {
    let series = Suite::Standard.series()[0];
    let found =
        |others| alarms(20, |case| if case.series == series && case.size >= Bytes::mib(4) { 0.14 } else { others });
    let (among_faster, among_level) = (found(-0.3), found(0.0));
    assert!(among_faster >= among_level + 5, "{among_faster} and {among_level} of 20");
}

#[test]
fn the_range_is_right_on_a_faster_machine_whether_the_series_follows_it_or_not() {
    let span = Span { series: Suite::Quick.series()[0], from_bytes: Bytes::mib(1), to_bytes: Bytes::mib(16) };
    for (seed, follows) in iproduct!(0..10, [true, false]) {
        let [old, new] = sides(Unit::Round, seed, |case| {
            let drift = if case.size >= Bytes::mib(8) { -0.8 } else { -0.4 };
            match (case.series == span.series, case.size >= span.from_bytes) {
                (true, true) if follows => drift + 0.8,
                (true, true) => 0.4,
                (true, false) if !follows => 0.0,
                _ => drift,
            }
        });
        let slower = Comparison::of(&[&old[0]], &[&new[0]], Rules::default()).slower;
        assert_eq!(slower.iter().map(|change| change.span).collect_vec(), [span], "{seed}, {follows}");
    }
}

#[test]
fn a_slowdown_that_would_have_shown_does_show() {
    [0.0, -0.3].into_iter().for_each(expect_sensitivity_to_hold);
}

fn expect_sensitivity_to_hold(drift: f64) {
    let series = Suite::Quick.series()[0];
    let judge = |seed, size: f64| {
        let slowed = |case: Case| case.series == series && case.size >= Bytes::mib(2);
        let [old, new] = sides(Unit::Round, seed, |case| drift + if slowed(case) { size } else { 0.0 });
        let (old, new) = ([&old[0]], [&new[0]]);
        let comparison = Comparison::of(&old, &new, Rules::default());
        let claim = comparison.sensitivity.iter().find(|claim| claim.series == series).unwrap();
        (claim.percent.logarithm(), !comparison.slower.is_empty())
    };
    let found = |share: f64| (0..40).filter(|&seed| judge(seed, share * judge(seed, 0.0).0).1).count();
    assert!(found(1.0) >= 32 && found(0.4) <= 8, "{} and {} of 40, with a drift of {drift}", found(1.0), found(0.4));
}

#[test]
fn welchs_test_agrees_with_scipy() {
    let shift = Shift::between(&[1.0, 2.0, 4.0, 3.0, 2.5], &[5.0, 9.0, 4.0, 7.0, 8.5, 6.0]);
    assert!((shift.degrees_of_freedom - 8.1195039).abs() < 1e-6);
    assert!((shift.chance_of(shift.mean) - 0.0012168558).abs() < 1e-9);
}

#[test]
fn holms_correction_counts_contenders_and_stops_at_the_first_that_fails() {
    let tests = vec![(0.003, 'c'), (0.0015, 'b'), (0.6, 'e'), (0.001, 'a'), (0.0035, 'd'), (0.9, 'f')];
    assert_eq!(holm(tests, 0.01), ['a', 'b']);
}
