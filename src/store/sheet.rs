//! A CSV file as we write it, as a spreadsheet saves it again, or as a power cut leaves it.

use std::{io::Read, iter};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use itertools::{Itertools, iproduct};

use crate::units::Bytes;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title and notes may stand above the header.
const HEADER_WITHIN: usize = 50;
/// Each cell of a row takes many times its size in memory.
const LONGEST_ROW: Bytes = Bytes::mib(1);

pub struct Sheet {
    /// With `\n` for every line end, and torn lines left empty.
    text: String,
    delimiter: u8,
    /// Counts from 1.
    header_line: usize,
    names: Vec<String>,
    /// Whether a line was left out because it was never written to its end.
    pub torn: bool,
}

impl Sheet {
    /// The header is the first line that has a cell for each of the `landmarks`.
    pub fn parse(text: &str, landmarks: &[&str]) -> Result<Option<Self>> {
        let torn = text.contains('\0');
        let text = whole_lines(text)?;
        let header = iproduct!((1..).zip(text.lines().take(HEADER_WITHIN)), DELIMITERS)
            .map(|((number, line), delimiter)| (number, delimiter, column_names(line, delimiter)))
            .find(|(.., names)| landmarks.iter().all(|landmark| names.iter().any(|name| name == landmark)));
        let Some((header_line, delimiter, names)) = header else { return Ok(None) };
        let mut sheet = Self { text, delimiter, header_line, names, torn };
        sheet.drop_torn_end();
        Ok(Some(sheet))
    }

    /// A last line without a line end is whole if it has all its cells, or if short lines are this file's habit.
    fn drop_torn_end(&mut self) {
        let (above, last) = self.body().rsplit_once('\n').unwrap_or(("", self.body()));
        let has_short_row =
            |text| records(text, self.delimiter).map_while(Result::ok).any(|cells| cells.len() < self.names.len());
        if has_short_row(last) && !has_short_row(above) {
            self.text.truncate(self.text.len() - last.len());
            self.torn = true;
        }
    }

    /// What stands below the header.
    fn body(&self) -> &str {
        self.text.splitn(self.header_line + 1, '\n').nth(self.header_line).unwrap_or_default()
    }

    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut places = self.names.iter().positions(|other| other == name);
        let first = places.next();
        ensure!(places.next().is_none(), "line {}: two columns are named `{name}`", self.header_line);
        Ok(first)
    }

    pub fn required_column(&self, name: &str) -> Result<usize> {
        self.column(name)?.with_context(|| format!("line {}: the column `{name}` is missing", self.header_line))
    }

    /// Gives `take` each row below the header that has anything in it, with its line number.
    pub fn each_row(&self, mut take: impl FnMut(usize, &StringRecord) -> Result<()>) -> Result<()> {
        let mut lines = (1..).zip(self.text.lines()).skip(self.header_line);
        for record in records(self.body(), self.delimiter) {
            // The reader's own count is off after empty lines.
            let line = lines.find(|(_, line)| !line.is_empty()).map_or(0, |(number, _)| number);
            let record = record.with_context(|| format!("line {line}"))?;
            lines.by_ref().take(record.as_slice().matches('\n').count()).for_each(drop);
            match record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()).last() {
                None => {}
                Some((last, _)) if last < self.names.len() => {
                    take(line, &record).with_context(|| format!("line {line}"))?
                }
                Some(_) => bail!("line {line}: it has more cells than the header. Quote decimal commas, or use points"),
            }
        }
        Ok(())
    }
}

/// The text with `\n` for every line end. After a power cut, blocks that never reached the disk read as NULs, and
/// their lines are left empty.
fn whole_lines(text: &str) -> Result<String> {
    let lines = || {
        let lines = text.split("\r\n").flat_map(|part| part.split(['\n', '\r']));
        lines.map(|line| if line.contains('\0') { "" } else { line })
    };
    if let Some((number, line)) = (1..).zip(lines()).find(|(_, line)| line.len() as u64 > LONGEST_ROW.0) {
        bail!("line {number} has {}, and the limit for a row is {LONGEST_ROW}", Bytes(line.len() as u64));
    }
    let mut whole = String::new();
    whole.try_reserve_exact(text.len())?;
    whole.extend(Itertools::intersperse(lines(), "\n"));
    Ok(whole)
}

/// Between quotes a row may go on over any number of lines, so the reader is given only so much for each.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord>> {
    let input = text.as_bytes().take(0);
    let mut reader = ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(input);
    iter::from_fn(move || {
        reader.get_mut().set_limit(2 * LONGEST_ROW.0);
        let mut record = StringRecord::new();
        let found = reader.read_record(&mut record);
        if reader.get_ref().limit() == 0 {
            return Some(Err(anyhow!("the row goes on past the limit of {LONGEST_ROW}. Is a quote not closed?")));
        }
        found.map(|found| found.then_some(record)).map_err(Into::into).transpose()
    })
}

fn column_names(line: &str, delimiter: u8) -> Vec<String> {
    let cells = records(line, delimiter).next().and_then(Result::ok);
    cells.iter().flatten().map(|name| name.trim().to_lowercase().replace([' ', '-'], "_")).collect()
}

/// A number with a decimal point or a decimal comma.
pub fn number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").parse()).ok()
}

/// A whole number. `4.096`, `4,096` and `3.36E+07` may be grouped, decimal or rounded, so they count only where one
/// reading alone is `expected`.
pub fn count(cell: &str, expected: impl Fn(u64) -> bool) -> Option<u64> {
    cell.parse().ok().or_else(|| {
        let groups = cell.split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}']);
        let grouped = groups.clone().skip(1).all(|group| group.len() == 3).then(|| groups.collect::<String>());
        let decimal = number(cell).filter(|value| value.fract() == 0.0 && *value >= 0.0).map(|value| value as u64);
        let readings = grouped.and_then(|digits| digits.parse().ok()).into_iter().chain(decimal);
        readings.filter(|&reading| expected(reading)).exactly_one().ok()
    })
}
