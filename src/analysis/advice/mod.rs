//! What to write in a program, judged from one run (docs/advice.md).

mod contest;
mod costs;
mod duel;
mod lead;
mod question;
mod ratio;
#[cfg(test)]
mod tests;
mod zero_copy;

pub use contest::{Choice, Contest, Estimate};
pub use costs::{FixedCost, NewBuffer, fixed_costs, new_buffer_costs};
pub use duel::{Duel, Side, Stretch};
pub use question::Question;
pub use ratio::Ratio;
pub use zero_copy::{Copying, MapEvidence, map_evidence};
