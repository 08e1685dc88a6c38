//! Starts workers, orders cases, runs rounds and enforces time-outs.

pub mod devices;
mod link;

pub use link::{Launcher, Link};
