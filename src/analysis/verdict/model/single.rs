//! The model for one figure that is no series of cases, such as a design's latency in `frame`.

use glam::{BVec3, DVec4};

use super::{
    estimate::Estimate,
    sample::Sample,
    scan::{INTERVAL_TAIL, LEVEL, MISSED},
    table::{Design, Table},
};
use crate::analysis::{
    summary::FEWEST_ROUNDS,
    verdict::{Direction, Percent},
};

const MOST_CONTROLS: usize = 3;

/// One piece of evidence.
#[derive(Clone, Debug)]
pub struct Block {
    /// The logarithm of the figure.
    pub log: f64,
    /// Those of up to three timings of the host alone, taken with it. The first is that of a copy.
    pub controls: Vec<f64>,
}

/// Percentages are of new over old, without what the controls explain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judged {
    /// `None` unless the change is surely beyond the margin.
    pub direction: Option<Direction>,
    pub percent: Percent,
    /// The 95% interval.
    pub percent_low: Percent,
    pub percent_high: Percent,
    /// The smallest slowdown that would have shown.
    pub detectable: Percent,
}

/// `tests` is how many figures share one verdict's error rate. It is `None` if a side has too few blocks.
pub fn judge(old: &[Block], new: &[Block], margin: Percent, tests: usize) -> Option<Judged> {
    if old.len().min(new.len()) < FEWEST_ROUNDS {
        return None;
    }
    let controls = old.iter().chain(new).map(|block| block.controls.len()).min()?.min(MOST_CONTROLS);
    let sample = |block: &Block| {
        let mut machine = DVec4::ZERO;
        machine.as_mut()[..controls].copy_from_slice(&block.controls[..controls]);
        Sample { log: block.log, machine }
    };
    let cells = [old, new].map(|blocks| vec![blocks.iter().map(|block| vec![Some(sample(block))]).collect()]);
    let measured = BVec3::from_array([0, 1, 2].map(|index| index < controls));
    let estimate = Estimate::of(&Table::new(&Design::Unpaired(cells), 1, measured, false), &(0..1), 0.0)?;

    let slowdown = estimate.of_driver(Direction::Slower);
    let needed = margin.logarithm() + slowdown.error_at(LEVEL / tests.max(1) as f64);
    let direction = [Direction::Slower, Direction::Faster].into_iter().find(|&it| estimate.of_driver(it).mean > needed);
    let shift = direction.map_or(estimate.net.mean, |it| it.along(estimate.of_driver(it).mean));
    let error = slowdown.error_at(INTERVAL_TAIL);
    Some(Judged {
        direction,
        percent: Percent::of(shift),
        percent_low: Percent::of(shift - error),
        percent_high: Percent::of(shift + error),
        detectable: Percent::of(needed + slowdown.error_at(MISSED) + estimate.most_hidden()),
    })
}
