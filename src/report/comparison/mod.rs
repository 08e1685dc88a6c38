//! A comparison for people and for machines.

mod charts;
mod json;
mod junit;
mod markdown;
mod page;
mod wording;

use anyhow::Result;
use itertools::Itertools;
pub use page::{folder_name, publish};
use wording::{Wording, title};
pub use wording::{change, lapse};

use crate::{analysis::verdict::Comparison, text::printable};

/// How many lines of one kind a terminal gets. The page has them all.
const MOST_LINES: usize = 25;
const MOST_SHORT_LINES: usize = 3;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Junit,
}

pub fn render(comparison: &Comparison, format: Format) -> Result<String> {
    match format {
        Format::Text => Ok(text(&Wording::of(comparison))),
        Format::Json => json::render(comparison),
        Format::Markdown => Ok(markdown::render(&Wording::of(comparison))),
        Format::Junit => junit::render(comparison),
    }
}

fn text(wording: &Wording) -> String {
    let sections = wording.sections.iter().map(|section| {
        // Whatever decides the verdict is given in full.
        let most = if section.decides { usize::MAX } else { MOST_LINES };
        format!("{}\n{}\n", section.title, indented(&section.lines, most))
    });
    sections.chain([format!("{}. {}", wording.title, printable(&wording.conclusion))]).join("\n")
}

/// A few lines for the end of a run.
pub fn short(comparison: &Comparison) -> String {
    let lines = comparison.broken.iter().map(lapse).chain(comparison.slower.iter().map(change)).collect_vec();
    let previous = printable(&wording::side(comparison.old));
    let conclusion = printable(&wording::conclusion(comparison));
    let head = format!("Against the previous run, {previous}:\n{}. {conclusion}", title(comparison.verdict()));
    if lines.is_empty() { head } else { format!("{head}\n{}", indented(&lines, MOST_SHORT_LINES)) }
}

fn indented(lines: &[String], most: usize) -> String {
    let rest = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.iter().take(most).chain(&rest).map(|line| format!("  {}", printable(line))).join("\n")
}
