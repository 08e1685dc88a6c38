//! The parts of an answer, and how they are laid out as text or as Markdown.

use std::iter;

use itertools::Itertools;

use super::notes::Note;
use crate::report::terminal::{COLUMNS, table, wrap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Text,
    Markdown,
}

pub enum Section {
    /// Text that a driver or a user has had a part in.
    Quoted(String),
    Notes(Vec<Note>),
    Table {
        title: String,
        header: Vec<String>,
        rows: Vec<Row>,
    },
}

#[derive(Default)]
pub struct Row {
    pub cells: Vec<String>,
    /// Whether the rows after it belong under it.
    pub is_heading: bool,
    /// It stands under the row in a terminal, where a column for it would be too wide.
    pub remark: Option<String>,
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { cells: cells.into_iter().map(|cell| cell.to_string()).collect(), ..Self::default() }
    }
}

impl Section {
    /// `None` unless there are rows.
    pub fn table(title: &str, header: &[impl ToString], rows: impl IntoIterator<Item = Row>) -> Option<Self> {
        let (header, rows) = (header.iter().map(ToString::to_string).collect(), rows.into_iter().collect_vec());
        (!rows.is_empty()).then(|| Self::Table { title: title.into(), header, rows })
    }

    fn text(&self) -> String {
        match self {
            Self::Quoted(text) => text.lines().map(wrap).join("\n"),
            Self::Notes(notes) => notes.iter().map(note_as_text).join("\n"),
            Self::Table { title, header, rows } => format!("{}\n{}", wrap(title), table_as_text(header, rows)),
        }
    }

    fn markdown(&self) -> String {
        match self {
            // Escapes would not stop links and mentions, and a fence could be closed.
            Self::Quoted(text) => textwrap::indent(text, "    "),
            Self::Notes(notes) => {
                let command = |note: &Note| note.command.as_ref().map_or(String::new(), |words| format!(" `{words}`"));
                notes.iter().map(|note| format!("- {}{}", note.text, command(note))).join("\n")
            }
            Self::Table { title, header, rows } => format!("**{title}**\n\n{}", table_as_markdown(header, rows)),
        }
    }
}

impl Layout {
    pub fn render(self, sections: impl IntoIterator<Item = Section>) -> String {
        let parts = sections.into_iter().map(|section| match self {
            Self::Text => section.text(),
            Self::Markdown => section.markdown(),
        });
        parts.filter(|part| !part.is_empty()).join("\n\n")
    }
}

/// A command stays on one line, so that it can be copied.
fn note_as_text(note: &Note) -> String {
    match &note.command {
        Some(command) if note.to_string().chars().count() > COLUMNS => format!("{}\n  {command}", wrap(&note.text)),
        _ => wrap(&note.to_string()),
    }
}

fn table_as_text(header: &[String], rows: &[Row]) -> String {
    let header = header.iter().map(String::as_str).collect_vec();
    let table = table(&header, rows.iter().filter(|row| !row.is_heading).map(|row| &row.cells));
    let mut lines = table.lines().map(|line| format!("  {line}"));
    let mut text = lines.by_ref().take(usize::from(!header.is_empty())).collect_vec();
    for row in rows {
        text.extend(if row.is_heading { Some(row.cells.join(" ")) } else { lines.next() });
        text.extend(row.remark.iter().map(|remark| wrap(&format!("            {remark}"))));
    }
    text.join("\n")
}

fn table_as_markdown(header: &[String], rows: &[Row]) -> String {
    let width = rows.iter().map(|row| row.cells.len()).chain([header.len()]).max().unwrap_or(0);
    let has_remarks = rows.iter().any(|row| row.remark.is_some());
    let line = |cells: &[String], remark: &str| {
        let cells = cells.iter().map(String::as_str).chain(iter::repeat("")).take(width);
        format!("| {} |", cells.chain(has_remarks.then_some(remark)).join(" | "))
    };
    let rows = rows.iter().map(|row| match row.is_heading {
        true => line(&[format!("**{}**", row.cells.join(" "))], ""),
        false => line(&row.cells, row.remark.as_deref().unwrap_or("")),
    });
    [line(header, ""), line(&vec!["---".into(); width], "---")].into_iter().chain(rows).join("\n")
}
