//! A run on disk.

mod anonymous;
mod archive;
mod concurrent_runs;
mod environment;
pub mod file;
mod folders;
mod frame;
pub mod pack;
mod rounds;
mod run_folder;
mod sheet;
#[cfg(test)]
mod tests;
mod writer;

use std::path::{Path, PathBuf};

pub use anonymous::Anonymiser;
use anyhow::{Result, ensure};
pub use archive::is_pack;
pub use environment::{Environment, FORMAT_VERSION};
pub use folders::{Out, or_pass_over};
pub use frame::{FrameRun, FrameWriter};
pub use rounds::{FEWEST_ROUNDS, MOST_ROUNDS, Row};
pub use run_folder::RunFolder;
pub use writer::Writer;

#[derive(Clone, Debug)]
pub struct Run {
    pub name: String,
    /// Or the file of a packed run.
    pub folder: PathBuf,
    pub environment: Environment,
    pub rows: Vec<Row>,
}

impl Run {
    /// `path` is the run's folder, the file with its rounds, or a packed run.
    pub fn open(path: &Path) -> Result<Self> {
        let (folder, rounds) = folder_and_file(path, rounds::FILE);
        let mut environment = Environment::read(folder)?;
        ensure!(
            environment.workload.is_none(),
            "{} is a run of `frame`, which only `report`, `history`, `export` and `frame --baseline` take",
            folder.display()
        );
        let rounds::Rounds { rows, torn } = rounds::read(&rounds, &environment.cases)?;
        // A copy that was cut off, or a sheet that was filtered, is no longer the whole run.
        environment.finished &= !torn && rows.len() >= environment.planned_rows();
        Ok(Self { name: name_of(folder)?, folder: folder.to_owned(), environment, rows })
    }

    /// Nothing can be written into such a run.
    pub fn is_packed(&self) -> bool {
        is_pack(&self.folder)
    }
}

/// A run's folder and the file with its figures, from either of them. In a folder, the file is called `name`.
fn folder_and_file<'a>(path: &'a Path, name: &str) -> (&'a Path, PathBuf) {
    match path.parent() {
        Some(parent) if path.is_file() && !is_pack(path) => {
            (if parent == Path::new("") { Path::new(".") } else { parent }, path.to_owned())
        }
        _ => (path, path.join(name)),
    }
}

/// The name of the run in a folder or a pack.
fn name_of(folder: &Path) -> Result<String> {
    let path = folder.canonicalize()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // The name becomes a folder of plots, and `...tar.gz` must not leave `..`.
    let stem = name.strip_suffix(pack::SUFFIX).filter(|_| path.is_file() && !name.starts_with('.'));
    Ok(stem.unwrap_or(&name).to_owned())
}

/// Any text as a harmless part of a file's name.
pub fn name_part(text: &str) -> String {
    slug::slugify(text).chars().take(48).collect()
}
