//! Starts workers, orders cases, runs rounds and enforces time-outs.

pub mod checks;
mod clocks;
pub mod devices;
pub mod frame;
mod health;
mod link;
mod progress;
pub mod rounds;
mod schedule;
mod session;

pub use link::{Launcher, Link};
pub use session::{Session, describe};
mod soak;
