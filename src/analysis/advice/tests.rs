use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use super::*;
use crate::{
    analysis::summary::{Summary, summarise},
    case::{Case, Flag, Job, Method, ProblemKind, Series, Suite, Timing, Variant},
    setup::Device,
    store::Row,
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
        matches!(advised[..], [(WRITE, _), (MAP, from)] if (Bytes::kib(512)..=Bytes::mib(2)).contains(&from))
    });
    let found = found.count();
    assert!(found >= 90, "{found} of 100");
}

#[test]
fn a_gain_too_small_to_matter_is_a_tie() {
    let summary = summarise(&rows(1, 10, 0.001, faster(STAGED, Bytes(0), 1.03)));
    let [choice] = contest(&summary).choices().try_into().unwrap();
    assert_eq!(choice.series, WRITE);
    assert!(choice.tied_with.contains(&STAGED));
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
fn map_meets_read_write_even_where_a_tuned_method_beats_both() {
    let (staged, map) = (faster(STAGED, Bytes(0), 5.0), faster(MAP, Bytes::mib(1), 2.0));
    let summary = summarise(&rows(1, 10, 0.02, |case| staged(case) * map(case)));
    let [choice] = contest(&summary).choices().try_into().unwrap();
    assert_eq!((choice.series, choice.speedup().unwrap().round(), choice.tied_with), (STAGED, 5.0, vec![]));
    let duel = contest(&summary).duel(Method::ReadWrite).unwrap();
    let outcomes = duel.stretches.iter().map(|stretch| (stretch.from, stretch.winner)).collect_vec();
    assert_eq!(outcomes, [(Bytes::kib(4), None), (Bytes::mib(1), Some(Side::Map))]);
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
            prop_assert!(factor(choice.series.at(size)) < 1.06 * best);
        }
    }

    #[test]
    fn the_time_between_measured_sizes_is_that_of_the_line_through_them(size in 4096_u64..32 << 20) {
        let mut rows = rows(1, 1, 0.0, |_| 1.0);
        for row in &mut rows {
            row.outcome.as_mut().unwrap().seconds = Seconds(usual(row.case.size));
        }
        let estimate = contest(&summarise(&rows)).estimate(Bytes(size)).unwrap();
        prop_assert!((estimate.seconds.0 / usual(Bytes(size)) - 1.0).abs() < 1e-9);
    }
}
