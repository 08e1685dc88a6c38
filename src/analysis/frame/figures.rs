//! One finalist's figures.

use itertools::Itertools;

use crate::{
    case::frame::{Design, Frame, Spell, Stage, Workload, median},
    units::Seconds,
};

#[derive(Clone, Debug)]
pub struct Figures<'a> {
    pub design: Design,
    /// Its paced spells.
    pub spells: Vec<&'a Spell>,
    pub budget: Seconds,
    /// Of each paced frame, ascending.
    pub latencies: Vec<Seconds>,
    pub late: usize,
    pub p50: Seconds,
    /// Fewer than 100 frames have none.
    pub p99: Option<Seconds>,
    pub worst: Seconds,
    /// The mean for a frame.
    pub cpu: Seconds,
    /// A run that was interrupted has none.
    pub most_fps: Option<f64>,
    /// Whether frames get done as fast as they fall due. They may be late all the same.
    pub holds_rate: bool,
}

impl<'a> Figures<'a> {
    pub fn new(workload: &Workload, all: &'a [Spell], design: Design) -> Option<Self> {
        let spells = spells_of(all, design, Stage::Paced).collect_vec();
        let frames = || spells.iter().flat_map(|spell| spell.frames());
        let latencies = frames().map(|frame| frame.latency).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
        let most_fps = most_fps(all, design);
        let behind = spells.iter().filter(|spell| falls_behind(spell.frames(), workload.period())).count();
        Some(Self {
            design,
            budget: workload.budget,
            late: latencies.iter().filter(|&&latency| latency > workload.budget).count(),
            p50: percentile(&latencies, 0.5)?,
            p99: percentile(&latencies, 0.99),
            worst: *latencies.last()?,
            cpu: frames().map(|frame| frame.cpu).sum::<Seconds>() / latencies.len() as f64,
            // A backlog that grows slowly does not show within a spell, so the highest rate must be enough too.
            holds_rate: 2 * behind < spells.len() && most_fps.is_none_or(|most| most >= workload.fps),
            most_fps,
            latencies,
            spells,
        })
    }

    pub fn frames(&self) -> usize {
        self.latencies.len()
    }

    pub fn late_in(&self, spell: &Spell) -> usize {
        spell.frames().iter().filter(|frame| frame.latency > self.budget).count()
    }
}

/// The latency that this share of the frames does not exceed, if at least one frame lies beyond it.
pub fn percentile(ascending: &[Seconds], share: f64) -> Option<Seconds> {
    let rank = ((share * ascending.len() as f64).ceil() as usize).max(1);
    (rank < ascending.len()).then(|| ascending[rank - 1])
}

/// The design's spells that have frames.
pub fn spells_of(spells: &[Spell], design: Design, stage: Stage) -> impl Iterator<Item = &Spell> {
    spells.iter().filter(move |spell| spell.design == design && spell.stage == stage && spell.outcome.is_ok())
}

pub fn most_fps(spells: &[Spell], design: Design) -> Option<f64> {
    median(spells_of(spells, design, Stage::FlatOut).filter_map(Spell::rate))
}

/// Whether even the quickest frame of the last third waited on a backlog that the first third did not have.
fn falls_behind(frames: &[Frame], period: Seconds) -> bool {
    let third = frames.len().div_ceil(3);
    let quickest = |frames: &[Frame]| frames.iter().map(|frame| frame.latency.0).fold(f64::INFINITY, f64::min);
    quickest(&frames[frames.len() - third..]) - quickest(&frames[..third]) > period.0
}
