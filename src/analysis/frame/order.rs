//! Which design is best: one that holds the rate, then the fewest late frames, the lowest p50 and the least CPU time.
//! A difference counts only if the passes agree on it. Of the designs that are left, the simplest is best.

use itertools::Itertools;
use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    statistics::Statistics,
};

use super::Figures;
use crate::case::frame::{Spell, median};

/// A figure of a spell, of which less is better.
struct Criterion {
    of: fn(&Figures, &Spell) -> Option<f64>,
    /// A smaller mean difference does not count.
    margin: f64,
    confidence: f64,
}

/// The share of spells with a late frame. One long stall of the machine makes many frames late, and counts once.
const ANY_LATE: Criterion =
    Criterion { of: |figures, spell| Some(f64::from(figures.late_in(spell) > 0)), margin: 0.0, confidence: 0.995 };
const SHARE_LATE: Criterion = Criterion {
    of: |figures, spell| Some(figures.late_in(spell) as f64 / spell.frames().len() as f64),
    margin: 0.005,
    confidence: 0.995,
};
const P50: Criterion = Criterion {
    of: |_, spell| median(spell.frames().iter().map(|frame| frame.latency.0)).map(f64::ln),
    margin: 0.03,
    confidence: 0.9,
};
const CPU: Criterion = Criterion {
    of: |_, spell| Some(spell.frames().iter().map(|frame| frame.cpu.0).mean().ln()),
    margin: 0.1,
    confidence: 0.95,
};
/// Where the rate is not held, latency only measures the backlog, so the rate that was reached decides.
const TIME_PER_FRAME: Criterion =
    Criterion { of: |_, spell| spell.rate().map(|rate| -rate.ln()), margin: 0.05, confidence: 0.9 };

impl Criterion {
    /// A paired t-test over the passes.
    fn prefers(&self, better: &Figures, worse: &Figures) -> bool {
        let passes = better.spells.iter().merge_join_by(&worse.spells, |a, b| a.pass.cmp(&b.pass));
        let differences = passes.filter_map(|pass| {
            let (low, high) = pass.both()?;
            Some((self.of)(worse, high)? - (self.of)(better, low)?)
        });
        let differences = differences.collect_vec();
        let (count, mean) = (differences.len() as f64, (&differences).mean());
        // A single pass has no spread, and is all that there is to go by.
        let doubt = StudentsT::new(0.0, 1.0, count - 1.0)
            .map_or(0.0, |t| t.inverse_cdf(self.confidence) * (&differences).std_dev() / count.sqrt());
        mean > self.margin.max(doubt)
    }
}

pub fn best_first(mut designs: Vec<Figures>) -> Vec<Figures> {
    let mut ordered = Vec::new();
    while let Some(best) = best(&designs) {
        ordered.push(designs.remove(best));
    }
    ordered
}

fn best(designs: &[Figures]) -> Option<usize> {
    let holding = designs.iter().positions(|figures| figures.holds_rate).collect_vec();
    let (mut left, criteria): (_, &[Criterion]) = match holding.is_empty() {
        true => ((0..designs.len()).collect(), &[TIME_PER_FRAME]),
        false => (holding, &[ANY_LATE, SHARE_LATE, P50, CPU]),
    };
    for criterion in criteria {
        let is_beaten = |this: usize| left.iter().any(|&other| criterion.prefers(&designs[other], &designs[this]));
        let unbeaten = left.iter().copied().filter(|&this| !is_beaten(this)).collect_vec();
        // Designs that lack different passes can beat each other in a circle.
        if !unbeaten.is_empty() {
            left = unbeaten;
        }
    }
    left.into_iter().min_by_key(|&this| designs[this].design.complexity())
}
