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
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self {
            name: folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            folder: folder.to_owned(),
            environment: Environment::read(folder)?,
            rows: rounds::read(&folder.join(rounds::FILE))?,
        })
    }
}
