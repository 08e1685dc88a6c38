//! A run on disk.

mod environment;
mod folders;
mod rounds;
mod writer;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use environment::{Environment, FORMAT_VERSION};
pub use folders::Out;
pub use rounds::{MOST_ROUNDS, Row};
pub use writer::Writer;

#[derive(Clone, Debug)]
pub struct Run {
    pub name: String,
    pub folder: PathBuf,
    pub environment: Environment,
    pub rows: Vec<Row>,
}

impl Run {
    /// `path` is the run's folder, or the file with its rounds.
    pub fn open(path: &Path) -> Result<Self> {
        let (folder, rounds) = match path.parent() {
            Some(parent) if path.is_file() => (&*Path::new(".").join(parent), path.to_owned()),
            _ => (path, path.join(rounds::FILE)),
        };
        Ok(Self {
            name: folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            folder: folder.to_owned(),
            environment: Environment::read(folder)?,
            rows: rounds::read(&rounds)?,
        })
    }
}
