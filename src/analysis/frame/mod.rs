//! From a frame run's spells to figures, an order of the designs, and a verdict against a baseline.

pub mod baseline;
mod figures;
mod order;
#[cfg(test)]
mod tests;

pub use figures::{Figures, percentile};
use itertools::Itertools;

use crate::{
    case::{
        Problem,
        frame::{Design, Direction, MeanClocks, Parts, Spell, Stage, Way, Workload, median},
    },
    setup::{ClockKind, Megahertz},
    units::Seconds,
};

/// Paced frames must take this many times as long as in a hot loop, and a clock must be this many times as high
/// there, for the clock to be named as the cause.
const CLEAR_GAP: f64 = 1.25;

pub struct Answer<'a> {
    pub workload: &'a Workload,
    pub spells: &'a [Spell],
    /// The finalists that never failed, best first.
    pub designs: Vec<Figures<'a>>,
}

/// A clock that was lower for paced frames than flat out.
pub struct LowClock {
    pub kind: ClockKind,
    pub paced: Megahertz,
    pub flat_out: Megahertz,
}

impl<'a> Answer<'a> {
    pub fn new(workload: &'a Workload, spells: &'a [Spell]) -> Self {
        let has_finding =
            |design| problems(spells).any(|(other, problem)| other == design && problem.kind.is_finding());
        let finalists = spells.iter().filter(|spell| spell.stage == Stage::Paced).map(|spell| spell.design).unique();
        let figures = finalists.filter(|&design| !has_finding(design));
        let figures = figures.filter_map(|design| Figures::new(workload, spells, design));
        Self { workload, spells, designs: order::best_first(figures.collect()) }
    }

    pub fn figures(&self, design: Design) -> Option<&Figures<'a>> {
        self.designs.iter().find(|figures| figures.design == design)
    }

    pub fn plain(&self) -> Option<&Figures<'a>> {
        self.figures(Design::plain(self.workload))
    }

    /// Wrong data, errors, crashes and hangs, gravest first.
    pub fn findings(&self) -> Vec<(Design, &'a Problem)> {
        let findings = problems(self.spells).filter(|(_, problem)| problem.kind.is_finding());
        findings.sorted_by_key(|(_, problem)| problem.kind).collect()
    }

    /// What the device lacks the features or the memory for.
    pub fn limits(&self) -> Vec<(Design, &'a Problem)> {
        problems(self.spells).filter(|(_, problem)| !problem.kind.is_finding()).collect()
    }

    pub fn most_fps(&self, design: Design) -> Option<f64> {
        figures::most_fps(self.spells, design)
    }

    /// A way's paced time, with the host's and the device's pass over its data.
    pub fn time_of(&self, direction: Direction, way: Way) -> Option<Seconds> {
        self.median_part(|design| design.way(direction) == Some(way), |parts| parts.of(direction))
    }

    /// What a paced frame's time goes to, with nothing overlapping.
    pub fn parts(&self, design: Design) -> Option<Parts> {
        // A run of slow frames has no time to weed every way.
        let in_trial = |direction, way| {
            let trial = figures::spells_of(self.spells, Design::one_way(direction, way), Stage::Trial);
            median(trial.flat_map(Spell::frames).map(|frame| frame.latency.0)).map(Seconds)
        };
        let time = |direction| match design.way(direction) {
            Some(way) => self.time_of(direction, way).or_else(|| in_trial(direction, way)),
            None => Some(Seconds(0.0)),
        };
        Some(Parts {
            upload: time(Direction::Upload)?,
            kernel: self.median_part(|_| true, |parts| parts.kernel)?,
            download: time(Direction::Download)?,
            host: self.median_part(|_| true, |parts| parts.host)?,
        })
    }

    fn median_part(&self, counts: impl Fn(Design) -> bool, part: impl Fn(Parts) -> Seconds) -> Option<Seconds> {
        let frames = self.spells.iter().filter(|spell| counts(spell.design)).flat_map(Spell::frames);
        median(frames.filter_map(|frame| frame.parts).map(|parts| part(parts).0)).map(Seconds)
    }

    /// A frame's time in a hot loop, where a paced one clearly takes longer without any backlog.
    pub fn faster_hot_loop(&self, figures: &Figures) -> Option<Seconds> {
        let flat_out = figures::spells_of(self.spells, figures.design.with_buffers(1), Stage::FlatOut);
        let hot = median(flat_out.flat_map(Spell::frames).map(|frame| frame.latency.0))?;
        let has_no_backlog = figures.holds_rate && figures.design.buffers == 1;
        (has_no_backlog && figures.p50.0 > CLEAR_GAP * hot).then_some(Seconds(hot))
    }

    pub fn paced_clocks(&self, design: Design) -> MeanClocks {
        self.clocks(design, Stage::Paced)
    }

    pub fn low_clocks(&self, design: Design) -> Vec<LowClock> {
        let flat_out = self.clocks(design, Stage::FlatOut);
        let both = self.paced_clocks(design).into_iter();
        let both = both.filter_map(|(kind, paced)| Some(LowClock { kind, paced, flat_out: *flat_out.get(&kind)? }));
        both.filter(|clock| f64::from(clock.flat_out.0) > CLEAR_GAP * f64::from(clock.paced.0)).collect()
    }

    fn clocks(&self, design: Design, stage: Stage) -> MeanClocks {
        let measured = figures::spells_of(self.spells, design, stage).flat_map(|spell| &spell.outcome);
        let readings = measured.flat_map(|measured| &measured.clocks).map(|(&kind, clock)| (kind, f64::from(clock.0)));
        let by_kind = readings.into_group_map().into_iter();
        by_kind.filter_map(|(kind, readings)| Some((kind, Megahertz(median(readings)?.round() as u32)))).collect()
    }
}

fn problems(spells: &[Spell]) -> impl Iterator<Item = (Design, &Problem)> {
    spells.iter().filter_map(|spell| Some((spell.design, spell.outcome.as_ref().err()?)))
}
