//! A comparison's page.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{context, value::Serde};

use super::{
    charts,
    wording::{self, Wording},
};
use crate::{
    analysis::verdict::{Comparison, Evidence},
    report::{
        page::{self, Link},
        run::{device_caveat, device_tag},
    },
    store::{Out, name_part},
};

/// Writes the plots and the page, and returns the page's path.
pub fn publish(out: &Out, comparison: &Comparison) -> Result<PathBuf> {
    let Comparison { old, new, .. } = *comparison;
    let device = &new[0].environment.setup.device;
    let heading = format!("{}: {} against {}", device.name, wording::drivers(old), wording::drivers(new));
    let subtitle = device_tag(device).into_iter().chain([heading.as_str()]).join(" · ");
    let charts = if comparison.judged > 0 { charts::charts(comparison, &subtitle) } else { Vec::new() };
    let pages = [("old", old), ("new", new)]
        .into_iter()
        .flat_map(|(side, runs)| runs.iter().map(move |run| Link::to(out, &run.name, format!("{side}: {}", run.name))));
    let content = context! {
        heading,
        warnings => Serde(device_caveat(device).as_slice()),
        pages => Serde(pages.filter(Link::exists).collect_vec()),
        ..Serde(Wording::of(comparison))
    };
    page::write(&out.plots(&folder_name(old, new)), include_str!("../templates/comparison.html"), &charts, content)
}

/// The folder in `plots/` of the page that compares these runs.
pub fn folder_name(old: &[&Evidence], new: &[&Evidence]) -> String {
    let name = |runs: &[&Evidence]| match runs {
        [run] => name_part(&run.name),
        _ => format!("{}-and-{}-more", name_part(&runs[0].name), runs.len() - 1),
    };
    format!("compare_{}_{}", name(old), name(new))
}
