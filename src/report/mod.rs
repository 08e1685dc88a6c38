//! Tables, plots, pages and exports.

pub mod chart;
pub mod page;
pub mod run;
pub mod terminal;
pub mod words;

pub use run::{closing, publish};
