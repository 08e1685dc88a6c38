//! A run on disk.

mod concurrent_runs;
mod environment;
mod file;
mod folders;
mod rounds;
mod run_folder;
mod sheet;
#[cfg(test)]
mod tests;
mod writer;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use environment::{Environment, FORMAT_VERSION};
pub use folders::{Out, or_pass_over};
pub use rounds::{MOST_ROUNDS, Row};
pub use run_folder::RunFolder;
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
            Some(parent) if path.is_file() => {
                (if parent == Path::new("") { Path::new(".") } else { parent }, path.to_owned())
            }
            _ => (path, path.join(rounds::FILE)),
        };
        let mut environment = Environment::read(folder)?;
        let rounds::Rounds { rows, torn } = rounds::read(&rounds, &environment.cases)?;
        // A copy that was cut off, or a sheet that was filtered, is no longer the whole run.
        environment.finished &= !torn && rows.len() >= environment.planned_rows();
        let name = folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, folder: folder.to_owned(), environment, rows })
    }
}

/// Any text as a harmless part of a file's name.
pub fn name_part(text: &str) -> String {
    slug::slugify(text).chars().take(48).collect()
}
