//! Reading and replacing whole files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Result, ensure};

use crate::units::Bytes;

/// The file's text: UTF-8, or what its byte-order mark says.
pub fn read(path: &Path, limit: Bytes) -> Result<String> {
    let about = fs::metadata(path)?;
    ensure!(about.is_file(), "it is not a plain file");
    ensure!(Bytes(about.len()) <= limit, "it has {}, and the limit is {limit}", Bytes(about.len()));
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

/// Replaces a file in one step, so that a power cut or a full disk leaves the old one or the new one.
pub fn replace(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    let draft = folder.join(format!("{name}.new"));
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, folder.join(name))
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))?;
    // Some file systems cannot sync a folder. The file is in place all the same.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
