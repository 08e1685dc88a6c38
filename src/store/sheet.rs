//! A CSV file as we write it, as a spreadsheet saves it again, or as a power cut leaves it.

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use itertools::{Itertools, iproduct};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title and notes may stand above the header.
const HEADER_WITHIN: usize = 50;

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
    pub fn parse(text: &str, landmarks: &[&str]) -> Option<Self> {
        // After a power cut, blocks that never reached the disk read as NULs.
        let text = text.replace("\r\n", "\n");
        let lines = || text.split(['\n', '\r']).map(|line| if line.contains('\0') { "" } else { line });
        let (header_line, delimiter, names) = iproduct!((1..).zip(lines().take(HEADER_WITHIN)), DELIMITERS)
            .map(|((number, line), delimiter)| (number, delimiter, column_names(line, delimiter)))
            .find(|(.., names)| landmarks.iter().all(|landmark| names.iter().any(|name| name == landmark)))?;
        let mut sheet = Self { text: lines().join("\n"), delimiter, header_line, names, torn: text.contains('\0') };
        sheet.drop_torn_end();
        Some(sheet)
    }

    /// A last line without a line end is whole if it has all its cells, or if short lines are this file's habit.
    fn drop_torn_end(&mut self) {
        let Some((above, last)) = self.text.rsplit_once('\n') else { return };
        let short = |line: &str| cells(line, self.delimiter).is_some_and(|cells| cells.len() < self.names.len());
        if short(last) && !above.lines().skip(self.header_line).any(short) {
            self.text.truncate(above.len());
            self.torn = true;
        }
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
        let body = self.text.splitn(self.header_line + 1, '\n').nth(self.header_line).unwrap_or_default();
        let (mut reader, mut record) = (reader(body, self.delimiter), StringRecord::new());
        while reader.read_record(&mut record)? {
            // The reader's own count is off after empty lines.
            let line = lines.find(|(_, line)| !line.is_empty()).map_or(0, |(number, _)| number);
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

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

fn cells(line: &str, delimiter: u8) -> Option<StringRecord> {
    reader(line, delimiter).records().next()?.ok()
}

fn column_names(line: &str, delimiter: u8) -> Vec<String> {
    cells(line, delimiter).iter().flatten().map(|name| name.trim().to_lowercase().replace([' ', '-'], "_")).collect()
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
