//! The schedule, on a simulated device and clock.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;

use super::schedule::{Repeat, Runner, Schedule};
use crate::{
    case::{
        Method, ProblemKind,
        frame::{Design, Direction, Frame, Frames, Pace, Parts, Spell, SpellPlan, Stage, Way, Workload},
    },
    units::Seconds,
};

const TIMEOUT: Seconds = Seconds(5.0);
const WORKER_START: Seconds = Seconds(0.7);
const SPELL_START: Seconds = Seconds(0.01);

/// How long a way takes, or how it fails.
type Cost = fn(Direction, Way) -> Result<f64, ProblemKind>;

struct Simulation {
    cost: Cost,
    kernel: Seconds,
    overlaps: bool,
    spells: Vec<Spell>,
    elapsed: Seconds,
    hung: Seconds,
}

impl Simulation {
    fn parts(&self, design: Design) -> Result<Parts, ProblemKind> {
        let time = |direction| design.way(direction).map_or(Ok(0.0), |way| (self.cost)(direction, way)).map(Seconds);
        let (upload, download) = (time(Direction::Upload)?, time(Direction::Download)?);
        Ok(Parts { upload, kernel: self.kernel, download, host: Seconds(0.0) })
    }

    fn frames(&mut self, plan: SpellPlan, parts: Parts) -> Vec<Frame> {
        let transfers = parts.upload + parts.download;
        let kernel = if plan.does_work { parts.kernel } else { Seconds(0.0) };
        let busy = transfers + kernel;
        let step = if self.overlaps && plan.design.buffers > 1 { transfers.max(kernel) } else { busy };
        let (period, warm_up) = match plan.pace {
            Pace::Every(period) | Pace::InParts(period) => (period, Seconds(0.0)),
            Pace::FlatOut { warm_up } => (Seconds(0.0), warm_up),
        };
        let (mut frames, mut free) = (Vec::new(), Seconds(0.0));
        while frames.len() < plan.most_frames && (frames.len() < plan.fewest_frames || free <= plan.limit) {
            let due = if period.0 > 0.0 { period * (frames.len() + 1) as f64 } else { free };
            let wait = free.max(due) - due;
            let parts = matches!(plan.pace, Pace::InParts(_)).then_some(parts);
            frames.push(Frame { due, wait, latency: wait + busy, cpu: busy, parts });
            free = due + wait + step;
        }
        self.elapsed += SPELL_START
            + transfers * (plan.design.buffers + 1) as f64
            + if warm_up.0 > 0.0 { warm_up.max(busy) } else { warm_up }
            + free;
        frames
    }
}

impl Runner for Simulation {
    fn run(&mut self, stage: Stage, pass: u32, plan: SpellPlan) -> Result<()> {
        let outcome = self.parts(plan.design).map(|parts| self.frames(plan, parts));
        if outcome == Err(ProblemKind::Timeout) {
            self.hung += TIMEOUT;
            self.elapsed += TIMEOUT;
        }
        let outcome = outcome.map(|frames| Frames { frames, ..Frames::default() }).map_err(|kind| kind.because(""));
        self.spells.push(Spell { stage, pass, design: plan.design, outcome });
        Ok(())
    }

    fn spells(&self) -> &[Spell] {
        &self.spells
    }

    fn elapsed(&self) -> Seconds {
        self.elapsed
    }

    fn hung(&self) -> Seconds {
        self.hung
    }

    fn end_worker(&mut self) -> Result<()> {
        self.elapsed += WORKER_START;
        Ok(())
    }
}

/// The paced frames of each finalist, and the seconds that the run took.
fn simulate(
    workload: &Workload,
    overlaps: bool,
    repeat: Option<&Repeat>,
    cost: Cost,
) -> (BTreeMap<String, usize>, f64) {
    let (kernel, elapsed, hung) = (workload.kernel, WORKER_START, Seconds(0.0));
    let mut runner = Simulation { cost, kernel, overlaps, spells: Vec::new(), elapsed, hung };
    Schedule { runner: &mut runner, workload, random: fastrand::Rng::with_seed(1) }.run(repeat).unwrap();
    let paced = runner.spells.iter().filter(|spell| spell.stage == Stage::Paced);
    let frames = paced.map(|spell| (spell.design.to_string(), spell.frames().len())).into_grouping_map().sum();
    (frames.into_iter().collect(), runner.elapsed.0)
}

const PLAIN: &str = "frame/read-write/none/read-write/none/1";

/// Wrapping is best for uploads, and a map for downloads. Each is tied with less simple ways.
fn typical(direction: Direction, way: Way) -> Result<f64, ProblemKind> {
    match (direction, way.method) {
        (_, Method::ImportHost | Method::ImportDmaBuf) => Err(ProblemKind::Unsupported),
        (Direction::Upload, Method::Create) if way.to_string() == "create/use-host-ptr" => Ok(1e-3),
        (Direction::Download, Method::Map) => Ok(1.01e-3),
        (Direction::Download, Method::MapParallel) => Ok(1e-3),
        _ => Ok(2e-3),
    }
}

#[test]
fn in_a_minute_the_best_ways_and_plain_read_write_get_300_frames_each() {
    let (frames, seconds) = simulate(&Workload::example(30.0), false, None, typical);
    assert_eq!(frames.values().collect_vec(), [&300; 4]);
    assert!(frames.contains_key(PLAIN) && frames.contains_key("frame/create/use-host-ptr/map/none/1"), "{frames:?}");
    assert!((50.0..65.0).contains(&seconds), "{seconds}");
}

#[test]
fn any_rate_and_any_kernel_stay_within_the_time_and_keep_a_rival_to_plain_read_write() {
    for (fps, kernel) in [0.5, 1.0, 5.0, 24.0, 60.0, 1000.0].into_iter().cartesian_product([0.0, 0.004, 0.04, 0.4]) {
        let workload = Workload { kernel: Seconds(kernel), ..Workload::example(fps) };
        let (frames, seconds) = simulate(&workload, true, None, typical);
        assert!(seconds < 90.0, "{fps} fps, kernel {kernel}: {seconds}");
        assert!(frames.contains_key(PLAIN) && frames.len() > 1, "{fps} fps, kernel {kernel}: {frames:?}");
    }
}

#[test]
fn huge_frames_stay_within_the_time() {
    let huge: Cost = |direction, way| Ok(typical(direction, way)? * 200.0);
    let (frames, seconds) = simulate(&Workload::example(30.0), false, None, huge);
    assert!(seconds < 90.0 && frames.contains_key(PLAIN) && frames.len() > 1, "{seconds}: {frames:?}");
}

#[test]
fn ways_that_hang_cost_no_other_way_its_chance() {
    let maps_hang: Cost = |direction, way| match way.method {
        Method::Map | Method::MapParallel => Err(ProblemKind::Timeout),
        Method::ReadWrite if way.to_string() == "read-write/use-host-ptr" => Ok(1e-4),
        _ => typical(direction, way),
    };
    let (frames, seconds) = simulate(&Workload::example(30.0), false, None, maps_hang);
    assert!(frames.contains_key("frame/read-write/use-host-ptr/read-write/use-host-ptr/1"), "{frames:?}");
    assert!(seconds < 90.0 && !frames.keys().any(|design| design.contains("map")), "{seconds}: {frames:?}");
}

#[test]
fn a_second_set_of_buffers_reaches_the_finals_only_where_it_raises_the_rate() {
    let workload = Workload { kernel: Seconds(0.004), ..Workload::example(200.0) };
    let buffers = |overlaps| {
        let (frames, _) = simulate(&workload, overlaps, None, typical);
        frames.into_keys().filter_map(|design| design.chars().last()).sorted().dedup().collect::<String>()
    };
    assert_eq!([buffers(true), buffers(false)], ["12", "1"]);
}

#[test]
fn a_repeat_measures_the_baselines_finalists_however_slow_they_have_become() {
    let workload = Workload::example(30.0);
    let way = "copy/alloc-host-ptr".parse().ok();
    let finalists = vec![Design::plain(&workload), Design { upload: way, download: way, buffers: 2 }];
    let repeat = Repeat { finalists: finalists.clone(), frames_per_spell: 20 };
    let (frames, _) = simulate(&workload, false, Some(&repeat), typical);
    assert_eq!(frames, finalists.iter().map(|design| (design.to_string(), 600)).collect());
}
