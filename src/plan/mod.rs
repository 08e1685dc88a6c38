//! Planning a run: its device, its cases and its folder, and which earlier run it goes on with or is compared with.
//!
//! A run flows one way: [`Plan::new`], [`Plan::target`], [`Plan::begin`], [`Plan::measure`], and then to the report.

mod choices;
pub mod frame;
mod pair;
mod previous;
mod resume;
mod run;

pub use choices::{Choices, create};
pub use pair::{Pair, SideChoices};
pub use previous::previous;
pub use run::{Plan, Request};
