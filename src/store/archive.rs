//! Reading from a pack. It comes from a stranger, so its members are read into memory, up to a limit, and are never
//! written to disk.

use std::{ffi::OsStr, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;

use crate::units::Bytes;

const DAMAGED: &str = "the pack is damaged";
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Once it is decompressed. That is about forty standard runs.
pub(super) const LARGEST_PACK: Bytes = Bytes::mib(64);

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
