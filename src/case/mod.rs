//! What can be measured, and what can come of it. Nothing here does any I/O.

mod axes;
mod check;
mod feature;
mod filter;
pub mod frame;
mod id;
mod method;
mod outcome;
mod revision;
mod selection;
mod size;
mod soak;
mod suite;
#[cfg(test)]
mod tests;
mod variant;

pub use axes::{Flag, Job, Method, Named, Variant};
pub use check::{Check, Grade, Graded};
pub use feature::Feature;
pub use filter::Filter;
pub use id::{Case, Series};
pub use method::Facts;
pub use outcome::{Backing, Outcome, Problem, ProblemKind, Timing, status};
pub use revision::{FIRST_REVISION, METHOD_REVISION, revisions};
pub use selection::{MOST_CASES, Selection, with_control};
pub use size::{
    Element, LARGEST_SIZE, PixelFormat, Plane, Resolution, SizeRanges, Sizes, parse_amount, parse_size, parse_sizes,
};
pub use soak::{SoakBatch, SoakRoute, Soaked};
pub use suite::Suite;
pub use variant::{Array, Options, QueueMode};
