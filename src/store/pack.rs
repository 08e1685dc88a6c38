//! A packed run: one `.tar.gz` file to attach to an issue.

use std::{io::Write, path::Path};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};

use super::{Anonymiser, Environment, Run, archive::LARGEST_PACK, environment, file, rounds};
use crate::units::Bytes;

pub const SUFFIX: &str = ".tar.gz";

pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    pub content: Vec<u8>,
}

/// What a pack holds, with nothing personal. `devices` and `check` are the JSON that those commands print.
pub fn entries(run: &Run, devices: &str, check: &str, anonymiser: &Anonymiser) -> Result<Vec<Entry>> {
    // The user chose these words, and they may be anything.
    let settings = run.environment.settings.iter().filter_map(|setting| setting.split_once('='));
    let settings = settings.map(|(name, _)| format!("{name}=...")).collect();
    let environment = Environment { label: None, board: None, settings, ..run.environment.clone() };
    let mut rows = run.rows.clone();
    for problem in rows.iter_mut().filter_map(|row| row.outcome.as_mut().err()) {
        problem.note = anonymiser.text(&problem.note);
    }
    let json = |name, about, text: &str| anonymiser.json(text).map(|text| Entry { name, about, content: text.into() });
    Ok(vec![
        json("devices.json", "the devices, their drivers, and the machine", devices)?,
        json("check.json", "the result of each check", check)?,
        json(environment::FILE, "the run's set-up and plan", &serde_json::to_string(&environment)?)?,
        Entry { name: rounds::FILE, about: "the run's times and errors", content: rounds::content(&rows)? },
    ])
}

pub fn write(path: &Path, entries: &[Entry]) -> Result<()> {
    let mut archive = tar::Builder::new(Vec::new());
    for Entry { name, content, .. } in entries {
        // Such a header names no owner.
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, name, content.as_slice())?;
    }
    let content = archive.into_inner()?;
    file::check_size(Bytes(content.len() as u64), LARGEST_PACK)?;
    let mut compressed = GzEncoder::new(Vec::new(), Compression::default());
    compressed.write_all(&content)?;
    Ok(file::replace(path, &compressed.finish()?)?)
}
