use itertools::Itertools;
use proptest::prelude::*;

use super::{
    Block, judge, range,
    shift::{Shift, holm},
};
use crate::{
    analysis::verdict::{Direction, Percent},
    testing::{normal, seeded},
};

#[test]
fn welchs_test_agrees_with_scipy() {
    let shift =
        Shift::of([5.0, 9.0, 4.0, 7.0, 8.5, 6.0].into_iter()).minus(Shift::of([1.0, 2.0, 4.0, 3.0, 2.5].into_iter()));
    assert!((shift.degrees_of_freedom - 8.1195039).abs() < 1e-6);
    assert!((shift.chance_of(shift.mean) - 0.0012168558).abs() < 1e-9);
}

#[test]
fn holms_correction_stops_at_the_first_test_that_fails() {
    assert_eq!(holm(vec![(0.003, 'c'), (0.0015, 'b'), (0.001, 'a'), (0.0035, 'd')], 0.01), ['a', 'b']);
}

#[test]
fn runs_that_differ_more_than_their_rounds_widen_the_error() {
    let runs = |step: f64| {
        [-step, 0.0, step].map(|level| [-0.01, 0.01].repeat(5).into_iter().map(|it| it + level).collect_vec())
    };
    let error = |step| Shift::of_runs(&runs(step), |&value| value).standard_error();
    assert!(error(0.0) < 0.003);
    assert!((error(0.3) - 0.3 / 3_f64.sqrt()).abs() < 1e-9);
}

/// Fifteen blocks, in which the machine wanders by a tenth around `machine`.
fn blocks(random: &mut fastrand::Rng, slope: f64, machine: f64, driver: f64) -> Vec<Block> {
    let block = |_| {
        let machine = machine + 0.1 * normal(random);
        Block { log: driver + slope * machine + 0.01 * normal(random), controls: vec![machine + 0.01 * normal(random)] }
    };
    (0..15).map(block).collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_slower_machine_excuses_a_figure_as_far_as_it_follows_the_control(seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut direction = |slope, driver| {
            let old = blocks(&mut random, slope, 0.0, 0.0);
            judge(&old, &blocks(&mut random, slope, 0.3, driver), Percent(3.0), 2).unwrap().direction
        };
        prop_assert_eq!(direction(1.0, 0.0), None);
        prop_assert_eq!(direction(0.0, 0.0), None);
        prop_assert_eq!(direction(0.0, 0.3), Some(Direction::Slower));
        prop_assert_eq!(direction(1.0, 0.7), Some(Direction::Slower));
    }

    #[test]
    fn a_step_is_found_from_any_place_inside_it(before in 0..40_usize, length in 1..40_usize, after in 0..40_usize, at: usize) {
        let excess = [vec![-0.03; before], vec![0.5; length], vec![-0.03; after]].concat();
        let place = before + at % length;
        let steps = range::steps(&excess, std::slice::from_ref(&(place..place + 1)));
        prop_assert_eq!(steps.into_iter().exactly_one().unwrap(), before..before + length);
    }
}
