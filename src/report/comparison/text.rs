//! For a terminal.

use itertools::Itertools;

use super::wording::{self, Wording};
use crate::{analysis::verdict::Comparison, text::printable};

/// How many lines of one kind a terminal gets. The page has them all.
const MOST_LINES: usize = 25;
const MOST_SHORT_LINES: usize = 3;

pub fn render(wording: &Wording) -> String {
    let sections = wording.sections.iter().map(|section| {
        // Whatever decides the verdict is given in full.
        let most = if section.decides { usize::MAX } else { MOST_LINES };
        format!("{}\n{}\n", section.title, indented(&section.lines, most))
    });
    sections.chain([format!("{}. {}", wording.title, printable(&wording.conclusion))]).join("\n")
}

/// A few lines for the end of a run.
pub fn short(comparison: &Comparison) -> String {
    let Wording { title, conclusion, .. } = Wording::of(comparison);
    let lines = wording::failures(comparison).into_iter().flat_map(|section| section.lines).collect_vec();
    let previous = printable(&wording::side(comparison.old));
    let head = format!("Against the previous run, {previous}:\n{title}. {}", printable(&conclusion));
    if lines.is_empty() { head } else { format!("{head}\n{}", indented(&lines, MOST_SHORT_LINES)) }
}

fn indented(lines: &[String], most: usize) -> String {
    let rest = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.iter().take(most).chain(&rest).map(|line| format!("  {}", printable(line))).join("\n")
}
