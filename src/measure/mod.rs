//! Starts workers, orders cases, runs rounds and enforces time-outs.

mod link;

pub use link::{Launcher, Link};
