//! Where runs and plots lie.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{Environment, Run, environment, rounds};
use crate::text::remark;

/// The folder above `results/` and `plots/`.
#[derive(Clone, Debug)]
pub struct Out(pub PathBuf);

impl Out {
    pub fn results(&self) -> PathBuf {
        self.0.join("results")
    }

    pub fn plots(&self, name: &str) -> PathBuf {
        self.0.join("plots").join(name)
    }

    /// Fails if a run or its plots could not be written, before any time is spent on measuring.
    pub fn prepare(&self) -> Result<()> {
        [self.results(), self.plots("")].iter().try_for_each(|folder| {
            let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            probe.map(drop).with_context(|| unwritable(folder))
        })
    }

    /// Opens a run by its folder, its `rounds.csv` or its name. With none of these, it is the latest run.
    pub fn find(&self, run: Option<&str>) -> Result<Run> {
        match run {
            Some(run) => Run::open(&self.locate(run).with_context(|| self.no_such(run))?),
            None => Run::open(&self.latest()?),
        }
    }

    fn locate(&self, run: &str) -> Option<PathBuf> {
        let places = [PathBuf::from(run), self.results().join(run), self.results().join("published").join(run)];
        places.into_iter().find(|path| !run.is_empty() && (path.is_file() || holds_run(path)))
    }

    fn no_such(&self, run: &str) -> String {
        format!("{run:?} is no run: give a run's folder, its rounds.csv, or its name in {}", self.results().display())
    }

    fn latest(&self) -> Result<PathBuf> {
        let folders = self.folders()?;
        // Taking an older run in silence would answer another question than the user's.
        let started =
            |folder: &Path| Environment::read(folder).inspect_err(|error| remark(format!("warning: {error:#}")));
        let dated = folders.iter().filter_map(|folder| Some((started(folder).ok()?.started, folder)));
        ensure!(!folders.is_empty(), "{} holds no run yet: make one with `clbandwidth run`", self.results().display());
        match dated.max() {
            Some((_, folder)) => Ok(folder.clone()),
            None => bail!("no run in {} can be read", self.results().display()),
        }
    }

    /// The user's own runs, by name. `published` holds runs but is none, so it is passed over.
    pub fn folders(&self) -> Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(self.results()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.results().display()))?,
        };
        Ok(entries.flatten().map(|entry| entry.path()).filter(|path| holds_run(path)).sorted().collect())
    }
}

pub(super) fn unwritable(folder: &Path) -> String {
    format!("cannot write to {}; choose another folder with --out", folder.display())
}

fn holds_run(folder: &Path) -> bool {
    [rounds::FILE, environment::FILE].iter().any(|file| folder.join(file).exists())
}
