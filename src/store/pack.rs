//! A packed run: one `.tar.gz` file to attach to an issue.
//!
//! It comes from a stranger, so its members are read into memory, up to a limit, and are never written to disk.

use std::{
    ffi::OsStr,
    fs::File,
    io::{Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};

use super::{Anonymiser, Environment, Run, environment, file, rounds};
use crate::units::Bytes;

pub const SUFFIX: &str = ".tar.gz";
const DAMAGED: &str = "the pack is damaged";
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Once it is decompressed. That is about forty standard runs.
const LARGEST_PACK: Bytes = Bytes::mib(64);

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

/// By its first bytes, since a download may have renamed it.
pub fn is_pack(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == GZIP_MAGIC
}

/// The pack that a path such as `run.tar.gz/rounds.csv` leads into.
pub(super) fn holding(path: &Path) -> Option<&Path> {
    path.parent().filter(|parent| is_pack(parent))
}

/// The file of this name. It may lie in a folder, as it does when someone has archived a run themselves.
pub(super) fn member(pack: &Path, name: Option<&OsStr>) -> Result<Option<Vec<u8>>> {
    let mut content = Vec::new();
    GzDecoder::new(File::open(pack)?).take(LARGEST_PACK.0 + 1).read_to_end(&mut content).context(DAMAGED)?;
    ensure!(content.len() as u64 <= LARGEST_PACK.0, "the pack holds too much: the limit is {LARGEST_PACK}");
    let mut found = None;
    for entry in tar::Archive::new(content.as_slice()).entries()? {
        let mut entry = entry.context(DAMAGED)?;
        if entry.header().entry_type().is_file() && entry.path()?.file_name() == name {
            ensure!(found.is_none(), "the pack holds several runs: unpack it, and name one");
            entry.read_to_end(found.insert(Vec::new()))?;
        }
    }
    Ok(found)
}
