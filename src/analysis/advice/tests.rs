use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use super::{rivals::complexity, *};
use crate::{
    analysis::summary::{Summary, summarise},
    case::{Backing, Case, Flag, Job, LARGEST_SIZE, Method, ProblemKind, Series, Suite, Timing, Variant},
    setup::{Device, DeviceKind},
    store::{Environment, Row},
    testing::seeded,
    units::{Bytes, Seconds},
};

const WRITE: Series = Series::new(Job::Upload, Method::ReadWrite, Flag::None, Variant::EndToEnd);
const MAP: Series = Series { method: Method::Map, ..WRITE };
const STAGED: Series = Series { method: Method::Staged, ..WRITE };

/// Uploads, bare maps and `memcpy` of the standard suite. A transfer takes 20 µs and 10 GB/s, times `factor`. Rounds
/// differ by up to twofold, and each time scatters by `scatter` more.
fn rows(seed: u64, rounds: u32, scatter: f64, factor: impl Fn(Case) -> f64) -> Vec<Row> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut series = Suite::Standard.series();
    series.retain(|series| matches!(series.job, Job::Upload | Job::MapCall | Job::Host));
    let mut rows = Vec::new();
    for (round, size) in iproduct!(1..=rounds, Suite::Standard.sizes().0) {
        let load = 2f64.powf(random.f64());
        for case in series.iter().map(|series| series.at(size)) {
            let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            let seconds = Seconds(usual(size) * factor(case) * load * (scatter * normal).exp());
            rows.push(Row {
                round,
                case,
                outcome: Ok(Timing { seconds, worst: seconds, cpu: seconds, ..Timing::default() }),
            });
        }
    }
    rows
}

fn usual(size: Bytes) -> f64 {
    20e-6 + size.0 as f64 / 10e9
}

fn contest(summary: &Summary) -> Contest<'_> {
    Contest::all(summary).into_iter().find(|contest| contest.baseline() == WRITE).unwrap()
}

fn advised(rows: &[Row]) -> Vec<(Series, Bytes)> {
    contest(&summarise(rows)).choices().iter().map(|choice| (choice.series, choice.from)).collect()
}

fn faster(series: Series, from: Bytes, times: f64) -> impl Fn(Case) -> f64 {
    move |case| if case.series == series && case.size >= from { 1.0 / times } else { 1.0 }
}

#[test]
fn noise_alone_seldom_moves_the_advice_off_the_simplest_method() {
    for (rounds, scatter) in [(10, 0.01), (10, 0.1), (10, 0.3), (5, 0.15), (2, 0.1), (1, 0.1)] {
        let moved =
            (0..100).filter(|&seed| advised(&rows(seed, rounds, scatter, |_| 1.0)).iter().any(|a| a.0 != WRITE));
        let moved = moved.count();
        assert!(moved <= 5, "{moved} of 100 with {rounds} rounds that scatter by {scatter}");
    }
}

#[test]
fn a_crossover_is_found_within_one_step() {
    let found = (0..100).filter(|&seed| {
        let advised = advised(&rows(seed, 10, 0.1, faster(MAP, Bytes::mib(1), 1.3)));
        // A range starts between two measured sizes.
        let is_near = |from: Bytes| (Bytes::kib(512)..=Bytes::mib(2)).contains(&Bytes(from.0.next_power_of_two()));
        matches!(advised[..], [(WRITE, _), (MAP, from)] if is_near(from))
    });
    let found = found.count();
    assert!(found >= 90, "{found} of 100");
}

#[test]
fn a_gain_too_small_to_matter_is_a_tie() {
    let summary = summarise(&rows(1, 10, 0.001, faster(STAGED, Bytes(0), 1.03)));
    let [choice] = contest(&summary).choices().to_vec().try_into().unwrap();
    assert_eq!(choice.series, WRITE);
    assert!(choice.rivals_that_are(Outcome::Tied).contains(&STAGED));
}

#[test]
fn a_large_gain_shows_in_a_single_round() {
    assert_eq!(advised(&rows(1, 1, 0.05, faster(MAP, Bytes(0), 3.0))), [(MAP, Bytes::kib(4))]);
}

#[test]
fn wrong_data_at_one_size_of_another_variant_rules_a_method_out() {
    let mut rows = rows(1, 5, 0.01, faster(MAP, Bytes(0), 3.0));
    let row = rows.iter_mut().find(|row| row.case.series == Series { variant: Variant::Plain, ..MAP }).unwrap();
    row.outcome = Err(ProblemKind::WrongData.because("byte 0"));
    assert_eq!(advised(&rows), [(WRITE, Bytes::kib(4))]);
}

#[test]
fn map_is_compared_with_read_write_even_where_a_tuned_method_beats_both() {
    let (staged, map) = (faster(STAGED, Bytes(0), 5.0), faster(MAP, Bytes::mib(1), 2.0));
    let summary = summarise(&rows(1, 10, 0.02, |case| staged(case) * map(case)));
    let [choice] = contest(&summary).choices().to_vec().try_into().unwrap();
    assert_eq!((choice.series, choice.speedup().unwrap().round()), (STAGED, 5.0));
    assert!(choice.rivals.iter().all(|rival| rival.outcome == Outcome::Slower));
    for (size, ratio) in contest(&summary).duel(Method::ReadWrite).unwrap().ratios {
        assert_eq!(ratio.unwrap().estimate.round(), if size >= Bytes::mib(1) { 2.0 } else { 1.0 });
    }
}

#[test]
fn a_way_that_beats_the_holder_and_is_tied_with_a_simpler_one_yields_to_that() {
    // Map is not enough ahead to take the sizes from read/write, and staged is not enough ahead of map.
    let (map, staged) = (faster(MAP, Bytes(0), 1.04), faster(STAGED, Bytes(0), 1.08));
    assert_eq!(advised(&rows(1, 10, 0.001, |case| map(case) * staged(case))), [(WRITE, Bytes::kib(4))]);
}

#[test]
fn a_chain_of_ties_does_not_lead_to_a_way_that_is_far_behind() {
    // One round of map is so far off that map is tied with both.
    let mut rows = rows(1, 5, 0.001, |case| faster(MAP, Bytes(0), 2.0)(case) * faster(STAGED, Bytes(0), 2.0)(case));
    for row in rows.iter_mut().filter(|row| row.case.series == MAP && row.round == 1) {
        row.outcome.as_mut().unwrap().seconds.0 *= 10.0;
    }
    assert!(advised(&rows).iter().all(|&(series, _)| series != WRITE));
}

#[test]
fn equal_ways_are_tied_on_a_quiet_machine_and_too_noisy_to_tell_on_a_busy_one() {
    for (scatter, expected) in [(0.01, Outcome::Tied), (0.5, Outcome::TooNoisy)] {
        let mut rows = rows(1, 5, scatter, |_| 1.0);
        rows.retain(|row| row.case.size == Bytes::mib(1) && [WRITE, MAP].contains(&row.case.series));
        let summary = summarise(&rows);
        let contest = contest(&summary);
        let [choice] = contest.choices() else { panic!("one size has one choice") };
        assert_eq!((choice.series, choice.rivals_that_are(expected)), (WRITE, vec![MAP]));
        let reservations = contest.reservations(choice, &Environment::default());
        assert_eq!(reservations.contains(&Reservation::TooNoisy), expected == Outcome::TooNoisy);
    }
}

#[test]
fn ranges_meet_where_the_less_simple_way_gets_far_enough_ahead() {
    // Map costs 150 µs more, and is twice as fast: it is 5% ahead from 3.5 MB.
    let map = |size: Bytes| 170e-6 + size.0 as f64 / 20e9;
    let rows = rows(1, 10, 0.001, |case| if case.series == MAP { map(case.size) / usual(case.size) } else { 1.0 });
    let summary = summarise(&rows);
    let contest = contest(&summary);
    let [small, large] = contest.choices() else { panic!("{:?}", advised(&rows)) };
    assert_eq!((small.series, large.series, small.to + Bytes(1)), (WRITE, MAP, large.from));
    assert!((3_200_000..3_500_000).contains(&large.from.0), "{}", large.from.0);
    let advised_at = |size| contest.estimate(size).unwrap().segment.choice.series;
    assert_eq!([small.to, large.from].map(advised_at), [WRITE, MAP]);
}

#[test]
fn wrapping_and_importing_the_array_compete_with_the_ways_that_copy_it() {
    for (method, flag) in [(Method::Create, Flag::UseHostPtr), (Method::ImportHost, Flag::None)] {
        let wrapping = Series::new(Job::Upload, method, flag, Variant::Fresh);
        assert_eq!(advised(&rows(1, 10, 0.02, faster(wrapping, Bytes(0), 1.5))), [(wrapping, Bytes::kib(4))]);
    }
}

#[test]
fn no_gain_is_quoted_over_a_baseline_that_gave_wrong_data() {
    let mut rows = rows(1, 5, 0.01, faster(WRITE, Bytes(0), 2.0));
    rows.iter_mut().find(|row| row.case.series == WRITE).unwrap().outcome = Err(ProblemKind::WrongData.because("0"));
    let summary = summarise(&rows);
    let contest = Contest::all(&summary).into_iter().find(|contest| contest.baseline() == WRITE).unwrap();
    let choice = contest.choice_at(Bytes::mib(1));
    assert_eq!((choice.speedup(), contest.speedup(choice.series.at(Bytes::mib(1)))), (None, None));
    assert_eq!(contest.estimate(Bytes::mib(3)).unwrap().baseline_seconds, None);
    assert!(contest.reservations(choice, &Environment::default()).contains(&Reservation::BrokenBaseline));
}

#[test]
fn mapped_memory_is_advised_in_place_only_where_an_ordinary_loop_keeps_the_gain() {
    let advice = |loop_cost: Option<f64>| {
        let mut rows = rows(1, 5, 0.02, |case| match (case.series.method, case.series.variant) {
            (Method::Map, Variant::InPlace) => 0.5,
            (Method::Map, Variant::Scalar) => loop_cost.unwrap_or(1.0),
            _ => 1.0,
        });
        let is_scalar = |row: &Row| row.case.series.variant == Variant::Scalar;
        rows.retain(|row| !is_scalar(row) || (loop_cost.is_some() && row.case.size <= Bytes::mib(1)));
        let summary = summarise(&rows);
        let contest = Contest::all(&summary).into_iter().find(|contest| contest.variant == Variant::InPlace).unwrap();
        let choice = contest.choice_at(Bytes::mib(8));
        (choice.series.method, contest.holds_for_an_ordinary_loop(choice), !contest.slow_loops.is_empty())
    };
    assert_eq!(advice(Some(0.7)), (Method::Map, Some(true), false));
    assert_eq!(advice(Some(100.0)), (Method::ReadWrite, Some(true), true));
    assert_eq!(advice(None), (Method::Map, Some(false), false));
}

/// By published figures, a bare map on an RK3588 takes a fifth of the time of `memcpy`.
#[test]
fn on_an_rk3588_the_other_flag_or_the_backing_decides_whether_a_map_copies() {
    use Copying::{LikeCacheUpkeep, No, Yes};
    for (use_host_ptr, backing, expected) in [
        (1.2, None, [No, No, Yes]),
        (0.2, Some(Backing::DeviceFile), [No; 3]),
        (0.2, Some(Backing::Heap), [Yes; 3]),
        (0.2, None, [LikeCacheUpkeep; 3]),
    ] {
        let mut rows = rows(1, 10, 0.1, |case| {
            let share = if case.series.flag == Flag::UseHostPtr { use_host_ptr } else { 0.2 };
            let map = 20e-6 + share * case.size.0 as f64 / 10e9;
            if case.series.job == Job::MapCall { map / usual(case.size) } else { 1.0 }
        });
        for row in &mut rows {
            let is_the_callers = row.case.series.flag == Flag::UseHostPtr;
            row.outcome.as_mut().unwrap().backing = backing.map(|b| if is_the_callers { Backing::Heap } else { b });
        }
        let device = Device { unified_memory: true, kind: DeviceKind::Gpu, ..Device::default() };
        let verdicts = map_evidence(&summarise(&rows), &device).iter().map(|map| map.copying).collect_vec();
        assert_eq!(verdicts, expected, "{use_host_ptr}, {backing:?}");
    }
}

#[test]
fn a_map_copies_when_it_grows_like_memcpy_or_the_device_has_its_own_memory() {
    for (share_of_memcpy, unified_memory, expected) in [
        (0.0, true, Copying::No),
        (0.0, false, Copying::No),
        (0.18, true, Copying::LikeCacheUpkeep),
        (0.18, false, Copying::Yes),
        (1.0, true, Copying::Yes),
    ] {
        let mut rows = rows(1, 10, 0.1, |case| match case.series.job {
            Job::MapCall => (20e-6 + share_of_memcpy * case.size.0 as f64 / 10e9) / usual(case.size),
            _ => 1.0,
        });
        let verdicts = |rows: &[Row]| {
            let evidence = map_evidence(&summarise(rows), &Device { unified_memory, ..Device::default() });
            evidence.iter().map(|evidence| evidence.copying).collect_vec()
        };
        assert_eq!(verdicts(&rows), [expected; 3], "{share_of_memcpy}");
        rows.retain(|row| row.case.size <= Bytes::kib(64));
        assert_eq!(verdicts(&rows), [Copying::TooLittleEvidence; 3], "{share_of_memcpy}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn on_a_quiet_machine_the_choices_cover_each_size_once_and_are_near_the_best(seed: u64) {
        let factor = |case: Case| {
            let key = (case.series.method as u64) << 40 | (case.series.flag as u64) << 32 | case.size.0;
            1.0 + fastrand::Rng::with_seed(seed ^ key).f64()
        };
        let summary = summarise(&rows(seed, 5, 0.001, factor));
        let contest = contest(&summary);
        let choices = contest.choices();
        for &size in &contest.sizes {
            let choice = choices.iter().filter(|choice| (choice.from..=choice.to).contains(&size)).exactly_one().unwrap();
            let best = contest.rivals.iter().map(|series| factor(series.at(size))).fold(f64::MAX, f64::min);
            prop_assert!(factor(choice.series.at(size)) < 1.11 * best);
        }
    }

    #[test]
    fn at_any_noise_the_ranges_meet_and_no_choice_is_tied_with_a_simpler_way(seed: u64, scatter in 0.0..0.4) {
        let factor = |case: Case| 1.0 + 0.2 * fastrand::Rng::with_seed(seed ^ case.series.method as u64 ^ case.size.0 >> 20 << 8).f64();
        let summary = summarise(&rows(seed, 10, scatter, factor));
        let contest = contest(&summary);
        for (before, after) in contest.choices().iter().tuple_windows() {
            prop_assert!(before.to + Bytes(1) == after.from && before.series != after.series);
        }
        for choice in contest.choices() {
            // One that has lost only to a third way is the exception, and that one is far behind.
            let best = choice.rivals.iter().map(|rival| rival.factor).fold(1.0, f64::min);
            let simpler = choice.rivals.iter().filter(|rival| complexity(rival.series) < complexity(choice.series));
            for rival in simpler {
                prop_assert!(rival.factor > 1.0 || rival.factor > 1.1 * best, "{choice:?}");
            }
        }
        let segments = contest.segments().collect_vec();
        prop_assert_eq!((segments[0].from, segments[segments.len() - 1].to), (Bytes(1), LARGEST_SIZE));
        prop_assert!(segments.iter().tuple_windows().all(|(before, after)| before.to + Bytes(1) == after.from));
    }

    #[test]
    fn the_time_between_measured_sizes_is_that_of_the_line_through_them(size in 4096_u64..32 << 20) {
        let mut rows = rows(1, 1, 0.0, |_| 1.0);
        for row in &mut rows {
            row.outcome.as_mut().unwrap().seconds = Seconds(usual(row.case.size));
        }
        let seconds = contest(&summarise(&rows)).estimate(Bytes(size)).unwrap().seconds;
        prop_assert!((seconds.0 / usual(Bytes(size)) - 1.0).abs() < 1e-9);
    }
}
