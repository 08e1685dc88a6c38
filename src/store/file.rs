//! Reading and replacing whole files.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};

use super::archive;
use crate::units::Bytes;

/// The file's text: UTF-8, or what its byte-order mark says. In the path, a packed run may stand for a folder.
pub fn read(path: &Path, limit: Bytes) -> Result<String> {
    let bytes = match archive::holding(path) {
        Some(pack) => {
            let bytes = archive::member(pack, path.file_name())?.context("the pack has no such file")?;
            check_size(Bytes(bytes.len() as u64), limit)?;
            bytes
        }
        None => {
            let about = fs::metadata(path)?;
            ensure!(about.is_file(), "it is not a plain file");
            check_size(Bytes(about.len()), limit)?;
            fs::read(path)?
        }
    };
    Ok(match encoding_rs::UTF_8.decode(&bytes).0 {
        // A large file is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes)?,
        text => text.into_owned(),
    })
}

/// For the paths that [`read`] takes. A pack that cannot be opened counts, so that `read` gets to say why.
pub fn exists(path: &Path) -> bool {
    match archive::holding(path) {
        Some(pack) => !matches!(archive::member(pack, path.file_name()), Ok(None)),
        None => path.exists(),
    }
}

pub(super) fn check_size(size: Bytes, limit: Bytes) -> Result<()> {
    ensure!(size <= limit, "it has {size}, and the limit is {limit}");
    Ok(())
}

/// Replaces a file in one step, so that a power cut or a full disk leaves the old one or the new one.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension("new");
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))?;
    // Some file systems cannot sync a folder. The file is in place all the same.
    let _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Adds all of `lines`, or nothing. A full disk takes part of a line, which must not run into the next.
pub(super) fn append(file: &mut File, lines: &[u8]) -> io::Result<()> {
    let whole = file.metadata()?.len();
    file.write_all(lines).inspect_err(|_| drop(file.set_len(whole)))
}
