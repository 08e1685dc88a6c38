//! What is shown of one run: its summary, its plots and page, and the text that ends it.

mod curves;
mod summary_csv;

use std::path::PathBuf;

use anyhow::Result;
pub use curves::points;
use minijinja::context;

use super::{page, terminal::table};
use crate::{
    analysis::summary::summarise,
    store::{Out, Run},
};

/// Writes `summary.csv`, the plots and the page, and returns the page's path.
pub fn publish(out: &Out, run: &Run) -> Result<PathBuf> {
    let summary = summarise(&run.rows);
    summary_csv::write(run, &summary)?;
    let device = &run.environment.setup.device;
    let title = format!("{}, driver {}", device.name, device.driver_name());
    let charts = curves::charts(&summary, &title);
    page::write(&out.plots(&run.name), include_str!("../templates/run.html"), &charts, context! { title })
}

/// What `run` and `cargo bench` end with.
pub fn closing(run: &Run) -> String {
    let summary = summarise(&run.rows);
    let largest = summary.keys().map(|case| case.size).max();
    let rows = summary.iter().filter(|(case, result)| result.is_err() || Some(case.size) == largest);
    let rows = rows.map(|(case, result)| match result {
        Ok(figure) => [case.to_string(), figure.bandwidth(*case).map_or(figure.seconds.to_string(), |b| b.to_string())],
        Err(problem) => [case.to_string(), problem.to_string()],
    });
    table(&["case", "GB/s"], rows)
}
