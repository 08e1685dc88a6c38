//! A comparison's page.

use std::path::PathBuf;

use anyhow::Result;
use minijinja::{context, value::Serde};

use super::{
    charts,
    wording::{self, Wording},
};
use crate::{
    analysis::verdict::{Comparison, Evidence},
    report::page,
    store::{Out, name_part},
};

/// Writes the plots and the page, and returns the page's path.
pub fn publish(out: &Out, comparison: &Comparison) -> Result<PathBuf> {
    let name = |runs: &[&Evidence]| match runs {
        [run] => name_part(&run.name),
        _ => format!("{}-and-{}-more", name_part(&runs[0].name), runs.len() - 1),
    };
    let folder = out.plots(&format!("compare_{}_{}", name(comparison.old), name(comparison.new)));
    let [old, new] = [comparison.old, comparison.new].map(wording::drivers);
    let heading = format!("{}: {old} against {new}", comparison.new[0].environment.setup.device.name);
    let charts = if comparison.judged > 0 { charts::charts(comparison, &heading) } else { Vec::new() };
    let content = context! { heading, verdict => Serde(comparison.verdict()), ..Serde(Wording::of(comparison)) };
    page::write(&folder, include_str!("../templates/comparison.html"), &charts, content)
}
