//! What to write in a program, judged from one run (docs/advice.md).

mod choice;
mod choosing;
mod contest;
mod costs;
mod duel;
mod estimate;
mod lead;
mod ordinary_loop;
mod question;
mod ratio;
mod reservation;
mod rivals;
#[cfg(test)]
mod tests;
mod zero_copy;

pub use choice::{Choice, Outcome, Rival};
pub use contest::Contest;
pub use costs::{FixedCost, NewBuffer, fixed_costs, new_buffer_costs};
pub use duel::Duel;
pub use estimate::{Estimate, Linear, Segment};
pub use ordinary_loop::SlowLoop;
pub use question::Question;
pub use ratio::Ratio;
pub use reservation::{Reservation, unmeasured};
pub use rivals::{can_be_advised, is_pinned};
pub use zero_copy::{Copying, MapEvidence, Reason, map_evidence};
