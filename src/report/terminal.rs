//! Tables and paragraphs for the terminal.

use comfy_table::{CellAlignment, Table, presets::NOTHING};
use itertools::Itertools;

use crate::text::printable;

pub const COLUMNS: usize = 100;

/// Later lines are indented as the first is. No name is split at a hyphen.
pub fn wrap(line: &str) -> String {
    let indent = &line[..line.len() - line.trim_start().len()];
    let options = textwrap::Options::new(COLUMNS).subsequent_indent(indent).break_words(false);
    textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// Columns without borders. Those that hold only figures are set to the right. `header` may be empty.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>) -> String {
    let rows = rows.into_iter().map(|row| row.into_iter().map(|cell| printable(&cell.to_string())).collect_vec());
    let rows = rows.collect_vec();
    let mut table = Table::new();
    table.load_style(NOTHING).add_rows(rows.clone());
    if !header.is_empty() {
        table.set_header(header.iter().map(|title| printable(title)));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if rows.iter().filter_map(|row| row.get(index)).all(|cell| is_figure(cell)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A number with at most a short unit after it, or a blank.
fn is_figure(cell: &str) -> bool {
    cell.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.≤".contains(c)).chars().count() <= 4
        && !cell.starts_with(char::is_alphabetic)
}
