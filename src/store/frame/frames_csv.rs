//! `frames.csv`: a row for each frame, and one for each spell that failed.

use std::{collections::BTreeMap, ops::RangeInclusive, path::Path};

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;
use itertools::Itertools;
use strum::VariantArray;

use crate::{
    case::{
        Named, ProblemKind,
        frame::{Controls, Design, Frame, Frames, MOST_BUFFERS, MOST_FRAMES, Parts, Spell, Stage},
        status,
    },
    setup::{ClockKind, Megahertz},
    store::{
        file,
        sheet::{self, Sheet},
    },
    text,
    units::{Bytes, Seconds},
};

pub const FILE: &str = "frames.csv";
/// The frames of a run's trials and of its flat-out spells come on top of those that fall due.
const MOST_ROWS: usize = 2 * MOST_FRAMES;
const LARGEST_FILE: Bytes = Bytes::mib(256);

/// `Note` comes last, so a line that is cut within a number always lacks a cell.
#[derive(Clone, Copy, PartialEq, PartialOrd, VariantArray, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Column {
    Spell,
    Stage,
    Pass,
    Upload,
    Download,
    Buffers,
    Status,
    DueSeconds,
    WaitSeconds,
    LatencySeconds,
    CpuSeconds,
    // A file may lack those from here on.
    Late,
    UploadSeconds,
    KernelSeconds,
    DownloadSeconds,
    HostSeconds,
    MemcpySeconds,
    WakeSeconds,
    CpuMhz,
    GpuMhz,
    MemoryMhz,
    Note,
}

const CLOCKS: [(ClockKind, Column); 3] =
    [(ClockKind::Cpu, Column::CpuMhz), (ClockKind::Gpu, Column::GpuMhz), (ClockKind::Memory, Column::MemoryMhz)];

pub fn header() -> String {
    Column::VARIANTS.iter().join(",") + "\n"
}

pub fn lines(number: usize, spell: &Spell, budget: Seconds) -> Result<Vec<u8>> {
    let Spell { stage, pass, design: Design { upload, download, buffers }, outcome } = spell;
    let about = (number, stage, pass, upload, download, buffers, status(outcome));
    let digits = |time: Seconds| format!("{:.9}", time.0);
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    match outcome {
        Ok(Frames { frames, controls, clocks }) => {
            let controls = controls.map(|Controls { memcpy, wake }| [memcpy, wake].map(digits)).unwrap_or_default();
            let clocks = CLOCKS.map(|(kind, _)| clocks.get(&kind));
            for frame in frames {
                let times = [frame.due, frame.wait, frame.latency, frame.cpu].map(digits);
                let late = (*stage == Stage::Paced).then_some(u8::from(frame.latency > budget));
                let parts =
                    frame.parts.map(|parts| [parts.upload, parts.kernel, parts.download, parts.host].map(digits));
                writer.serialize((about, times, late, parts.unwrap_or_default(), &controls, clocks, ""))?;
            }
        }
        Err(problem) => {
            let no_figures = [""; Column::Note as usize - Column::DueSeconds as usize];
            writer.serialize((about, no_figures, text::cell(&problem.note)))?;
        }
    }
    Ok(writer.into_inner()?)
}

/// The spells, and whether a line was left out because it was never written to its end.
pub fn read(path: &Path) -> Result<(Vec<Spell>, bool)> {
    let read = || parse(&file::read(path, LARGEST_FILE)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn parse(text: &str) -> Result<(Vec<Spell>, bool)> {
    let Some(sheet) = Sheet::parse(text, &["upload", "download"])? else {
        bail!("it is not a run's {FILE}, which has the header {}", header().trim_end());
    };
    let place = |&column: &Column| match column < Column::Late {
        true => sheet.required_column(&column.to_string()).map(Some),
        false => sheet.column(&column.to_string()),
    };
    let places: Vec<_> = Column::VARIANTS.iter().map(place).try_collect()?;

    // A spreadsheet may have sorted the rows.
    let (mut spells, mut rows) = (BTreeMap::<u64, Spell>::new(), 0);
    sheet.each_row(|_, record| {
        rows += 1;
        ensure!(rows <= MOST_ROWS, "the limit is {MOST_ROWS} rows");
        let row = Row { record, places: &places };
        let (number, mut spell) = (row.whole(Column::Spell, 1..=MOST_ROWS as u64)?, row.spell()?);
        if let Some(earlier) = spells.remove(&number) {
            spell = joined(earlier, spell)
                .with_context(|| format!("it disagrees with an earlier row of spell {number}"))?;
        }
        spells.insert(number, spell);
        Ok(())
    })?;
    for (number, spell) in &mut spells {
        let Ok(Frames { frames, .. }) = &mut spell.outcome else { continue };
        frames.sort_by(|a, b| a.due.0.total_cmp(&b.due.0));
        ensure!(
            frames.array_windows().all(|[a, b]| a.due < b.due),
            "two frames of spell {number} are due at the same time. Remove repeated rows, and save with all digits"
        );
    }
    Ok((spells.into_values().collect(), sheet.torn))
}

fn joined(mut spell: Spell, more: Spell) -> Option<Spell> {
    spell.outcome.as_mut().ok()?.frames.extend(more.outcome.ok()?.frames);
    ((spell.stage, spell.pass, spell.design) == (more.stage, more.pass, more.design)).then_some(spell)
}

struct Row<'a> {
    record: &'a StringRecord,
    /// By [`Column`].
    places: &'a [Option<usize>],
}

impl Row<'_> {
    /// A spell of this one row.
    fn spell(&self) -> Result<Spell> {
        let way = |column| self.optional(column, |_| self.cell(column).parse());
        let buffers = self.whole(Column::Buffers, 1..=MOST_BUFFERS as u64)? as usize;
        let outcome = match self.cell(Column::Status) {
            status if status.eq_ignore_ascii_case("ok") => Ok(self.frames()?),
            status => Err(ProblemKind::parse(status)?.because(text::from_cell(self.cell(Column::Note)))),
        };
        Ok(Spell {
            stage: Stage::parse(self.cell(Column::Stage))?,
            pass: self.whole(Column::Pass, 1..=MOST_ROWS as u64)? as u32,
            design: Design { upload: way(Column::Upload)?, download: way(Column::Download)?, buffers },
            outcome,
        })
    }

    fn frames(&self) -> Result<Frames> {
        let parts = self.optional(Column::UploadSeconds, |column| {
            Ok(Parts {
                upload: self.time(column)?,
                kernel: self.time(Column::KernelSeconds)?,
                download: self.time(Column::DownloadSeconds)?,
                host: self.time(Column::HostSeconds)?,
            })
        })?;
        let frame = Frame {
            due: self.time(Column::DueSeconds)?,
            wait: self.time(Column::WaitSeconds)?,
            latency: self.time_above_zero(Column::LatencySeconds)?,
            cpu: self.time(Column::CpuSeconds)?,
            parts,
        };
        let controls = self.optional(Column::MemcpySeconds, |column| {
            Ok(Controls { memcpy: self.time_above_zero(column)?, wake: self.time_above_zero(Column::WakeSeconds)? })
        })?;
        let clocks = CLOCKS.into_iter().filter(|&(_, column)| !self.cell(column).is_empty());
        let clocks =
            clocks.map(|(kind, column)| anyhow::Ok((kind, Megahertz(self.whole(column, 0..=100_000)? as u32))));
        Ok(Frames { frames: vec![frame], controls, clocks: clocks.try_collect()? })
    }

    fn cell(&self, column: Column) -> &str {
        self.places[column as usize].and_then(|place| self.record.get(place)).unwrap_or_default().trim()
    }

    fn optional<T>(&self, column: Column, read: impl FnOnce(Column) -> Result<T>) -> Result<Option<T>> {
        (!self.cell(column).is_empty()).then(|| read(column)).transpose()
    }

    fn whole(&self, column: Column, range: RangeInclusive<u64>) -> Result<u64> {
        let (cell, fits) = (self.cell(column), |count| range.contains(&count));
        sheet::count(cell, fits).filter(|&count| fits(count)).with_context(|| {
            format!("`{column}` is {cell:?}, not a whole number from {} to {}", range.start(), range.end())
        })
    }

    fn time(&self, column: Column) -> Result<Seconds> {
        let cell = self.cell(column);
        let time = sheet::number(cell).filter(|seconds| (0.0..1e9).contains(seconds));
        time.map(Seconds).with_context(|| format!("`{column}` is {cell:?}, which is no possible time"))
    }

    fn time_above_zero(&self, column: Column) -> Result<Seconds> {
        let time = self.time(column)?;
        ensure!(time.0 >= 1e-9, "`{column}` is {:?}, but nothing takes no time. Save it with all its digits", time.0);
        Ok(time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::frame::Way;

    fn random_spell(random: &mut fastrand::Rng) -> Spell {
        let design = Design {
            upload: Some(Way::PLAIN),
            download: "map/none".parse().ok().filter(|_| random.bool()),
            buffers: 2,
        };
        let (stage, pass, fails, is_full) = (Stage::Paced, random.u32(1..99), random.bool(), random.bool());
        let mut time = || Seconds(f64::from(random.u32(1..)) / 1e9);
        let mut frame = |index: u32| Frame {
            due: Seconds(index.into()),
            wait: time(),
            latency: time(),
            cpu: time(),
            parts: is_full.then(|| Parts { upload: time(), kernel: time(), download: time(), host: time() }),
        };
        let measured = Frames {
            frames: (0..3).map(&mut frame).collect(),
            controls: is_full.then(|| Controls { memcpy: time(), wake: time() }),
            clocks: is_full.then_some((ClockKind::Gpu, Megahertz(300))).into_iter().collect(),
        };
        let outcome = if fails { Err(ProblemKind::Crashed.because("=1+1, \"said\" the driver")) } else { Ok(measured) };
        Spell { stage, pass, design, outcome }
    }

    fn text(spells: &[Spell]) -> String {
        let lines = (1..).zip(spells).flat_map(|(number, spell)| lines(number, spell, Seconds(1.0)).unwrap());
        header() + &String::from_utf8(lines.collect()).unwrap()
    }

    #[test]
    fn spells_come_back_as_they_were_in_any_order_of_the_rows() {
        let mut random = fastrand::Rng::with_seed(1);
        let spells = (0..50).map(|_| random_spell(&mut random)).collect_vec();
        let text = text(&spells);
        let mut lines = text.lines().collect_vec();
        random.shuffle(&mut lines[1..]);
        assert_eq!(parse(&lines.join("\r\n")).unwrap(), (spells, false));
    }

    #[test]
    fn a_torn_last_line_is_left_out_and_a_repeated_one_is_refused() {
        let mut random = fastrand::Rng::with_seed(1);
        let spell = std::iter::repeat_with(|| random_spell(&mut random)).find(|spell| spell.outcome.is_ok());
        let text = text(spell.as_slice());
        let (spells, torn) = parse(&text[..text.len() - 20]).unwrap();
        assert_eq!((spells[0].frames().len(), torn), (2, true));
        assert!(parse(&format!("{text}{}", text.lines().last().unwrap())).is_err());
    }
}
