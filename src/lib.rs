//! An OpenCL transfer benchmark. The library exists for the `clbandwidth` binary and its benches, and is no stable API.
//!
//! Data flows one way: [`case`] says what can be measured, [`plan`] what this run measures, [`measure`] asks a
//! [`worker`] to do it, [`store`] keeps the evidence, [`analysis`] judges it and [`report`] shows it.

pub mod analysis;
pub mod case;
pub mod cli;
pub mod measure;
pub mod plan;
pub mod protocol;
pub mod report;
pub mod setup;
pub mod store;
#[cfg(test)]
mod testing;
pub mod text;
pub mod units;
pub mod worker;
