//! Whether a driver got worse: one answer from a thousand noisy cases.

mod accepted;
mod change;
mod comparison;
mod coverage;
mod evidence;
pub mod history;
mod launch;
mod loss;
mod model;
mod obstacle;
mod percent;
mod rules;
mod sides;
mod status;
#[cfg(test)]
mod tests;

pub use accepted::{Acceptance, Accepted};
pub use change::{Change, Direction, Measure, Span};
pub use comparison::{Comparison, Doubt, Verdict};
pub use coverage::{BLIND, Coverage, sees_enough};
pub use evidence::{Evidence, Round, has_impossible_cpu_times, speed};
pub use loss::Loss;
pub use model::{Block, FEWEST_RUNS, Judged, Sensitivity, Unit, WINDOW, judge};
pub use obstacle::{Obstacle, same_history};
pub use percent::Percent;
pub use rules::{Purpose, Rules};
pub use sides::Sides;
pub use status::{CaseStatus, StatusChange};

pub use crate::analysis::summary::FEWEST_ROUNDS;
