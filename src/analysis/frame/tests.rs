//! Figures and the order of designs, from invented spells.

use itertools::Itertools;

use super::{Answer, percentile};
use crate::{
    case::{
        ProblemKind,
        frame::{Design, Frame, Frames, Spell, Stage, Workload},
    },
    setup::{ClockKind, Megahertz},
    units::Seconds,
};

const PLAIN: &str = "read-write/none";
const MAP: &str = "map/alloc-host-ptr";
const FPS: f64 = 30.0;

fn design(way: &str, buffers: usize) -> Design {
    Design { upload: way.parse().ok(), download: way.parse().ok(), buffers }
}

/// Fifteen spells of twenty frames. `takes` gives a frame's milliseconds, by its number in the run.
fn spells(design: Design, stage: Stage, cpu_ms: f64, mut takes: impl FnMut(usize) -> f64) -> Vec<Spell> {
    let spell = |pass: u32| {
        let mut free = 0.0;
        let frames = (0..20).map(|index| {
            let due = if stage == Stage::Paced { index as f64 / FPS } else { free };
            let wait = f64::max(free - due, 0.0);
            let latency = wait + takes(20 * (pass as usize - 1) + index) / 1e3;
            free = due + latency;
            let [due, wait, latency, cpu] = [due, wait, latency, cpu_ms / 1e3].map(Seconds);
            Frame { due, wait, latency, cpu, parts: None }
        });
        Spell { stage, pass, design, outcome: Ok(Frames { frames: frames.collect(), ..Frames::default() }) }
    };
    (1..=15).map(spell).collect()
}

fn paced(way: &str, cpu_ms: f64, takes: impl FnMut(usize) -> f64) -> Vec<Spell> {
    spells(design(way, 1), Stage::Paced, cpu_ms, takes)
}

fn best(spells: &[Vec<Spell>]) -> Design {
    Answer::new(&Workload::example(FPS), &spells.concat()).designs[0].design
}

#[test]
fn a_percentile_needs_a_frame_beyond_it() {
    let ascending = |count: u32| (1..=count).map(|rank| Seconds(rank.into())).collect_vec();
    let p99 = [0, 99, 100, 300].map(|count| percentile(&ascending(count), 0.99));
    assert_eq!(p99, [None, None, Some(Seconds(99.0)), Some(Seconds(297.0))]);
    assert_eq!(percentile(&ascending(5), 0.5), Some(Seconds(3.0)));
}

#[test]
fn late_frames_count_before_p50_and_p50_before_cpu_time() {
    let stalls = |frame| if frame % 25 == 0 { 40.0 } else { 4.0 };
    assert_eq!(best(&[paced(PLAIN, 1.0, stalls), paced(MAP, 5.0, |_| 8.0)]), design(MAP, 1));
    assert_eq!(best(&[paced(PLAIN, 1.0, |_| 8.0), paced(MAP, 5.0, |_| 7.0)]), design(MAP, 1));
    assert_eq!(best(&[paced(PLAIN, 5.0, |_| 8.0), paced(MAP, 4.0, |_| 8.1)]), design(MAP, 1));
}

#[test]
fn one_stall_of_the_machine_does_not_cost_the_faster_design_its_place() {
    let stalls_once = |frame| if frame == 45 { 400.0 } else { 4.0 };
    assert_eq!(best(&[paced(PLAIN, 1.0, |_| 8.0), paced(MAP, 1.0, stalls_once)]), design(MAP, 1));
}

#[test]
fn of_equal_designs_the_simplest_is_nearly_always_best() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noisy = |way| paced(way, 1.0, |_| 4.0 + random.f64());
    assert!((0..100).all(|_| best(&[noisy(MAP), noisy(PLAIN)]) == design(PLAIN, 1)));
}

#[test]
fn a_design_that_holds_the_rate_goes_first_and_otherwise_the_fastest() {
    let steady = spells(design(MAP, 2), Stage::Paced, 1.0, |_| 33.0);
    assert_eq!(best(&[paced(PLAIN, 1.0, |_| 40.0), steady]), design(MAP, 2));
    assert_eq!(best(&[paced(PLAIN, 1.0, |_| 50.0), paced(MAP, 1.0, |_| 40.0)]), design(MAP, 1));
    assert_eq!(best(&[paced(PLAIN, 1.0, |_| 41.0), paced(MAP, 1.0, |_| 40.0)]), design(PLAIN, 1));
}

#[test]
fn a_backlog_too_slow_to_show_in_a_spell_shows_in_the_highest_rate() {
    let holds = |ms: f64| {
        let all = [Stage::Paced, Stage::FlatOut].map(|stage| spells(design(PLAIN, 1), stage, 1.0, |_| ms)).concat();
        let workload = Workload::example(FPS);
        let figures = &Answer::new(&workload, &all).designs[0];
        assert!((figures.most_fps.unwrap() - 1e3 / ms).abs() < 1e-6);
        figures.holds_rate
    };
    assert_eq!([33.0, 33.6].map(holds), [true, false]);
}

#[test]
fn a_design_that_failed_once_has_no_figures() {
    let mut fast = paced(MAP, 1.0, |_| 1.0);
    fast[14].outcome = Err(ProblemKind::WrongData.because("a stale line"));
    let (workload, all) = (Workload::example(FPS), [fast, paced(PLAIN, 1.0, |_| 8.0)].concat());
    let answer = Answer::new(&workload, &all);
    assert_eq!(answer.designs.iter().map(|figures| figures.design).collect_vec(), [design(PLAIN, 1)]);
    assert_eq!(answer.findings()[0].0, design(MAP, 1));
}

#[test]
fn only_a_clock_that_was_lower_for_paced_frames_is_named() {
    let at = |stage, ms: f64, gpu| {
        let mut spells = spells(design(PLAIN, 1), stage, 1.0, |_| ms);
        for measured in spells.iter_mut().flat_map(|spell| &mut spell.outcome) {
            measured.clocks = [(ClockKind::Gpu, Megahertz(gpu)), (ClockKind::Cpu, Megahertz(2400))].into();
        }
        spells
    };
    let (workload, all) =
        (Workload::example(FPS), [at(Stage::Paced, 12.0, 300), at(Stage::FlatOut, 4.0, 1000)].concat());
    let answer = Answer::new(&workload, &all);
    assert!(answer.faster_hot_loop(&answer.designs[0]).is_some());
    assert_eq!(answer.low_clocks(design(PLAIN, 1)).iter().map(|low| low.kind).collect_vec(), [ClockKind::Gpu]);
}
