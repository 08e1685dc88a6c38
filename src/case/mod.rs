//! What can be measured, and what can come of it. Nothing here does any I/O.

mod axes;
mod check;
mod id;
mod outcome;
mod selection;
mod size;
mod suite;
#[cfg(test)]
mod tests;
mod variant;

pub use axes::{Flag, Job, Method, Named, Variant};
pub use check::{Check, Grade, Graded};
pub use id::{Case, Series, WORTH_A_THREAD, WORTH_TWO_THREADS};
pub use outcome::{Outcome, Problem, ProblemKind, Timing, status};
pub use selection::{MOST_CASES, Selection, with_control};
pub use size::{LARGEST_SIZE, Sizes, parse_amount, parse_size};
pub use suite::Suite;
pub use variant::{Array, Options, QueueMode};

/// Goes up whenever what a case does changes, so that our own change is never blamed on a driver.
pub const METHOD_REVISION: u32 = 3;
