//! Tables, plots, pages and exports.

pub mod chart;
pub mod checks;
pub mod comparison;
pub mod devices;
pub mod export;
pub mod history;
mod overview;
pub mod page;
pub mod run;
pub mod terminal;
pub mod words;

pub use run::{closing, publish};
