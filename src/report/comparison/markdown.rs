//! For a pull request or a CI summary.

use itertools::Itertools;

use super::wording::Wording;
use crate::text::printable;

pub fn render(wording: &Wording) -> String {
    let sections = wording.sections.iter().map(|section| {
        let lines = section.lines.iter().map(|line| if section.quotes { verbatim(line) } else { format!("- {line}") });
        format!("### {}\n\n{}", section.title, lines.format("\n"))
    });
    let conclusion = wording.conclusion.split_inclusive(". ").map(|sentence| verbatim(sentence.trim_end())).join("\n");
    [format!("## {}\n\n{conclusion}", wording.title)].into_iter().chain(sections).join("\n\n")
}

/// A line of an indented code block. Escapes would not stop links and mentions, and a fence could be closed.
fn verbatim(line: &str) -> String {
    format!("    {}", printable(line))
}
