//! What is shown of one run: its summary, its plots and its page.

mod about;
mod curves;
mod duel_chart;
mod problems;
mod size_box;
mod summary_csv;
mod winners;

use std::path::PathBuf;

pub use about::{About, Extent, device_caveat, device_tag};
use anyhow::Result;
pub use curves::{has_bandwidth, points};
use itertools::Itertools;
use minijinja::{context, value::Serde};
pub use problems::{Faults, failures, limits};
pub use summary_csv::write_summary;

use super::{
    advice::{Advice, Question},
    page,
};
use crate::{
    analysis::summary::summarise,
    store::{Out, Run},
};

/// Writes the plots and the page, and returns the page's path.
pub fn write_page(out: &Out, run: &Run) -> Result<PathBuf> {
    let summary = summarise(&run.rows);
    let about = About::new(run);
    let advice = Advice::new(&run.environment, &summary, &Question::default());
    let subtitle = about.subtitle();
    let charts = duel_chart::chart(&advice.duels, &subtitle).into_iter().chain(curves::charts(&summary, &subtitle));
    let content = context! {
        about => Serde(about),
        has_duels => !advice.duels.is_empty(),
        advice => Serde(advice),
        winners => Serde(winners::Grid::new(&summary, &run.environment)),
        size_box => Serde(size_box::SizeBox::new(run, &summary)),
        faults => Serde(Faults::new(&summary)),
        problems => Serde(problems::groups(&summary)),
    };
    page::write(&out.plots_of(run), include_str!("../templates/run.html"), &charts.collect_vec(), content)
}
