//! Tables, plots, pages and exports.

pub mod advice;
pub mod chart;
pub mod checks;
pub mod comparison;
pub mod devices;
pub mod export;
pub mod frame;
pub mod history;
pub mod history_page;
mod overview;
pub mod page;
pub mod recipe;
pub mod run;
pub mod side_by_side;
pub mod terminal;
pub mod words;

pub use advice::closing;
