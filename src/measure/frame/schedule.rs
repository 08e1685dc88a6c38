//! Which spells a run is made of, and how it shares its time among them.

use anyhow::Result;
use itertools::Itertools;

use super::weeding;
use crate::{
    case::frame::{Design, Direction, MOST_BUFFERS, Pace, Spell, SpellPlan, Stage, Way, Workload},
    store::FEWEST_ROUNDS,
    units::Seconds,
};

// Shares of the run's duration.
const TRIALS: f64 = 1.0 / 6.0;
const WEEDING: f64 = 1.0 / 6.0;
const PACED: f64 = 2.0 / 3.0;
const FLAT_OUT_SPELL: f64 = 1.0 / 600.0;
/// Slow frames and hangs cut the paced stage short here, once it has had half of its share.
const PACED_ENDS: f64 = 1.15;
const ALL_ENDS: f64 = 1.25;
/// For a paced stage that would otherwise have too few spells for a verdict.
const OVERTIME: Seconds = Seconds(5.0);

/// In each finalist's share of the paced stage, where the rate allows. The 99th percentile then has three beyond it.
const FRAMES_WANTED: usize = 300;
const MOST_FINALISTS: usize = 4;
/// Spells, not frames, are the evidence, so there are many short ones.
const PASSES: usize = 15;
const LONGEST_SPELL: Seconds = Seconds(2.0);
const WEEDING_PASSES: u32 = 4;
const FLAT_OUT_PASSES: u32 = 3;
/// Governors and power-down have acted after this much idle time, so weeding need not wait for longer.
const LONGEST_WEEDING_PAUSE: Seconds = Seconds(0.1);

/// What carries spells out.
pub trait Runner {
    fn run(&mut self, stage: Stage, pass: u32, plan: SpellPlan) -> Result<()>;
    /// All spells so far.
    fn spells(&self) -> &[Spell];
    fn elapsed(&self) -> Seconds;
    /// The part of `elapsed` that went to designs that hung.
    fn hung(&self) -> Seconds;
    /// The next spell gets a new process.
    fn end_worker(&mut self) -> Result<()>;
}

/// What a run takes over from its baseline.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub finalists: Vec<Design>,
    /// The backlog of a design that does not hold the rate depends on it.
    pub frames_per_spell: usize,
}

pub struct Schedule<'a, R> {
    pub runner: &'a mut R,
    pub workload: &'a Workload,
    pub random: fastrand::Rng,
}

impl<R: Runner> Schedule<'_, R> {
    pub fn run(mut self, repeat: Option<&Repeat>) -> Result<()> {
        let ways = Direction::BOTH.map(|direction| match repeat {
            Some(repeat) => repeat.finalists.iter().filter_map(|design| design.way(direction)).unique().collect(),
            None => Way::candidates(self.workload, direction),
        });
        self.try_ways(&ways)?;
        self.weed()?;
        let finalists = match repeat {
            Some(repeat) => repeat.finalists.clone(),
            None => self.choose_finalists()?,
        };
        self.pace(&finalists, repeat.map(|repeat| repeat.frames_per_spell))?;
        self.find_highest_rates(&finalists)
    }

    /// A few frames of each way on its own, so that a way that the device lacks or gets wrong costs no other.
    fn try_ways(&mut self, [uploads, downloads]: &[Vec<Way>; 2]) -> Result<()> {
        let designs = |direction, ways: &[Way]| ways.iter().map(|&way| Design::one_way(direction, way)).collect_vec();
        let designs =
            designs(Direction::Upload, uploads).into_iter().interleave(designs(Direction::Download, downloads));
        let end = self.time_spent() + self.share(TRIALS).max(Seconds(5.0));
        for (index, design) in designs.enumerate() {
            // Plain read/write and a map are always tried.
            if index < 4 || self.time_spent() < end {
                let pace = Pace::FlatOut { warm_up: Seconds(0.0) };
                let plan = SpellPlan {
                    design,
                    pace,
                    does_work: false,
                    most_frames: 5,
                    limit: Seconds(0.05),
                    fewest_frames: 1,
                };
                self.runner.run(Stage::Trial, 1, plan)?;
            }
        }
        Ok(())
    }

    /// Paced frames whose upload and download are timed apart, so that one frame measures two ways.
    fn weed(&mut self) -> Result<()> {
        let end = self.time_spent() + self.share(WEEDING);
        for pass in 1..=WEEDING_PASSES {
            let pairs = weeding::pairs(self.runner.spells(), self.workload, &mut self.random);
            let busy = weeding::frame_time(self.runner.spells(), self.workload);
            let period = self.workload.period().min(busy + LONGEST_WEEDING_PAUSE);
            let passes_left = f64::from(WEEDING_PASSES + 1 - pass);
            let spell = (end - self.time_spent()) / passes_left / pairs.len() as f64;
            let most_frames = ((spell.0 / period.0) as usize).clamp(1, 30);
            let limit = period * (most_frames + 1) as f64;
            for design in pairs {
                if self.time_spent() > end + self.share(WEEDING) / 2.0 {
                    return Ok(());
                }
                let plan = paced(design, Pace::InParts(period), most_frames, limit);
                self.runner.run(Stage::Weeding, pass, plan)?;
            }
            if self.time_spent() > end {
                break;
            }
        }
        Ok(())
    }

    /// Gives each of the best pairs more sets of buffers, until it holds the rate with room to spare.
    fn choose_finalists(&mut self) -> Result<Vec<Design>> {
        let pairs = weeding::best_pairs(self.runner.spells(), self.workload);
        let end = self.time_spent() + self.share(WEEDING);
        for (pair, buffers) in pairs.iter().cartesian_product(1..=MOST_BUFFERS) {
            if weeding::may_need_more_buffers(self.runner.spells(), self.workload, *pair) && self.time_spent() < end {
                self.runner.run(Stage::Buffers, 1, self.flat_out(pair.with_buffers(buffers)))?;
            }
        }
        let count = (self.paced_frames() / FRAMES_WANTED).clamp(2, MOST_FINALISTS);
        Ok(weeding::finalists(self.runner.spells(), self.workload, &pairs, count))
    }

    /// The stage that the latencies come from: passes over the finalists, each in its own order.
    fn pace(&mut self, finalists: &[Design], frames_per_spell: Option<usize>) -> Result<()> {
        let period = self.workload.period();
        let frames_each = self.paced_frames() / finalists.len().max(1);
        let longest = (LONGEST_SPELL.0 / period.0).ceil() as usize;
        let most_frames = frames_per_spell.unwrap_or(frames_each.div_ceil(PASSES).min(longest).max(2));
        let passes = frames_each.div_ceil(most_frames);
        let limit = period * (2 * most_frames) as f64;
        let end = self.share(PACED_ENDS).max(self.runner.elapsed() + self.share(PACED) / 2.0);
        for pass in 0..passes {
            // Where a process's threads and pages happen to lie lasts for its life, and so must not decide alone.
            if pass.is_multiple_of(passes.div_ceil(3)) {
                self.runner.end_worker()?;
            }
            for design in self.in_new_order(finalists) {
                let plan = paced(design, Pace::Every(period), most_frames, limit);
                self.runner.run(Stage::Paced, pass as u32 + 1, plan)?;
            }
            let overtime = if pass + 1 < FEWEST_ROUNDS { OVERTIME } else { Seconds(0.0) };
            if self.runner.elapsed() > end + overtime {
                break;
            }
        }
        Ok(())
    }

    /// Comes last, since it raises the clocks. It also shows what a second set of buffers would gain.
    fn find_highest_rates(&mut self, finalists: &[Design]) -> Result<()> {
        let others = finalists.iter().map(|design| design.with_buffers(if design.buffers == 1 { 2 } else { 1 }));
        let designs = finalists.iter().copied().chain(others).unique().collect_vec();
        let end = self.share(ALL_ENDS).max(self.runner.elapsed() + self.share(ALL_ENDS - PACED_ENDS));
        for pass in 1..=FLAT_OUT_PASSES {
            let order = if pass == 1 { self.still_working(&designs) } else { self.in_new_order(&designs) };
            for design in order {
                if self.runner.elapsed() < end || (pass == 1 && design == designs[0]) {
                    self.runner.run(Stage::FlatOut, pass, self.flat_out(design))?;
                }
            }
        }
        Ok(())
    }

    fn flat_out(&self, design: Design) -> SpellPlan {
        let limit = self.share(FLAT_OUT_SPELL).min(Seconds(0.5));
        let pace = Pace::FlatOut { warm_up: limit / 3.0 };
        SpellPlan { design, pace, does_work: true, most_frames: 200, limit, fewest_frames: 2 * design.buffers + 2 }
    }

    fn still_working(&self, designs: &[Design]) -> Vec<Design> {
        designs.iter().copied().filter(|&design| !weeding::has_failed(self.runner.spells(), design)).collect()
    }

    fn in_new_order(&mut self, designs: &[Design]) -> Vec<Design> {
        let mut designs = self.still_working(designs);
        self.random.shuffle(&mut designs);
        designs
    }

    fn paced_frames(&self) -> usize {
        (self.share(PACED).0 * self.workload.fps).round() as usize
    }

    fn share(&self, share: f64) -> Seconds {
        self.workload.duration * share
    }

    /// A way that hangs does not take the time of those after it.
    fn time_spent(&self) -> Seconds {
        self.runner.elapsed() - self.runner.hung()
    }
}

fn paced(design: Design, pace: Pace, most_frames: usize, limit: Seconds) -> SpellPlan {
    SpellPlan { design, pace, does_work: true, most_frames, limit, fewest_frames: 1 }
}
