//! What `frame` measures: the user's workload, the designs that could carry it, and spells of frames.

mod design;
mod spell;
mod workload;

pub use design::{Design, Direction, MOST_BUFFERS, Way};
pub use spell::{Controls, Frame, Frames, MeanClocks, Pace, Parts, Spell, SpellPlan, Stage, median};
pub use workload::{MOST_FRAMES, Place, Work, Workload};
