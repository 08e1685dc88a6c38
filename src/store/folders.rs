//! Where runs and plots lie.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::Timestamp;

use super::{Environment, Run, environment, rounds};
use crate::text::remark;

/// A run's folder, and all that is known of the run without reading its figures.
type Listed = (PathBuf, Environment);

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

    pub fn plots_of(&self, run: &Run) -> PathBuf {
        self.plots_at(&run.name, &run.folder)
    }

    /// For the run of this name in this folder. A published run's plots are published too.
    pub fn plots_at(&self, name: &str, folder: &Path) -> PathBuf {
        let published = self.results().join("published").join(name).canonicalize().ok();
        let is_published = published.is_some() && published == folder.canonicalize().ok();
        if is_published { self.plots("published").join(name) } else { self.plots(name) }
    }

    /// Opens the run that [`Self::choose`] gives, with a preference for one that has cases.
    pub fn find(&self, name: Option<&str>) -> Result<Run> {
        Run::open(&self.choose(name, Environment::has_cases)?)
    }

    /// One run. Of several that `name` stands for, it is the latest that `suits`, or else the latest.
    pub fn choose(&self, name: Option<&str>, suits: impl Fn(&Environment) -> bool) -> Result<PathBuf> {
        if let Some(path) = name.and_then(|name| self.locate(name)) {
            return Ok(path);
        }
        let runs = self.dated()?;
        let candidates = match name {
            Some(name) if !means_latest(name, &runs) => self.sharing(name, &runs)?,
            _ => runs.iter().collect(),
        };
        let latest = candidates.iter().rfind(|(_, run)| suits(run)).or(candidates.last());
        Ok(latest.with_context(|| self.no_runs())?.0.clone())
    }

    /// The one run that `name` stands for, or all with this label or this driver, oldest first.
    pub fn find_all(&self, name: &str) -> Result<Vec<PathBuf>> {
        if let Some(path) = self.locate(name) {
            return Ok(vec![path]);
        }
        let runs = self.dated()?;
        if means_latest(name, &runs) {
            return Ok(vec![self.choose(None, Environment::has_cases)?]);
        }
        let mut sharing = self.sharing(name, &runs)?;
        if sharing.iter().any(|(_, run)| run.has_cases()) {
            sharing.retain(|(_, run)| run.has_cases());
        }
        Ok(sharing.into_iter().map(|(folder, _)| folder.clone()).collect())
    }

    /// The runs with this label, or else with this driver.
    fn sharing<'a>(&self, name: &str, runs: &'a [Listed]) -> Result<Vec<&'a Listed>> {
        let driver = |run: &Environment| run.setup.device.driver_name();
        let having = |fits: &dyn Fn(&Environment) -> bool| {
            Some(runs.iter().filter(|(_, run)| fits(run)).collect_vec()).filter(|runs| !runs.is_empty())
        };
        having(&|run| run.label.as_deref() == Some(name))
            // What `ab` tried with other settings does not speak for the driver.
            .or_else(|| having(&|run| run.settings.is_empty() && driver(run) == name))
            // `g13p0` for `g13p0-01eac0`.
            .or_else(|| having(&|run| run.settings.is_empty() && driver(run).split(['-', '+']).next() == Some(name)))
            .with_context(|| {
                let labels = runs.iter().filter_map(|(_, run)| run.label.clone());
                let known =
                    labels.chain(runs.iter().map(|(_, run)| driver(run))).unique().map(|name| format!("{name:?}"));
                let known = known.pad_using(1, |_| "none".into()).join(", ");
                format!("{}; or a label or a driver, of which there are {known}", self.no_such(name))
            })
    }

    fn locate(&self, run: &str) -> Option<PathBuf> {
        let places = [PathBuf::from(run), self.results().join(run), self.results().join("published").join(run)];
        places.into_iter().find(|path| !run.is_empty() && (path.is_file() || holds_run(path)))
    }

    fn no_such(&self, run: &str) -> String {
        format!(
            "{run:?} is no run: give a run's folder, its rounds.csv, its name in {}, or `latest`",
            self.results().display()
        )
    }

    pub fn no_runs(&self) -> String {
        format!("{} holds no run that can be read: make one with `clbandwidth run`", self.results().display())
    }

    /// The user's own runs without their rounds, oldest first.
    pub fn dated(&self) -> Result<Vec<Listed>> {
        let read = |folder: PathBuf| or_pass_over(Environment::read(&folder)).map(|environment| (folder, environment));
        Ok(self.folders()?.into_iter().filter_map(read).sorted_by_key(|(_, environment)| environment.order()).collect())
    }

    /// The greatest [`Environment::order`] of the user's own runs.
    pub(super) fn last_order(&self) -> Result<Option<Timestamp>> {
        Ok(self.folders()?.iter().filter_map(|folder| Some(Environment::read(folder).ok()?.order())).max())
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

/// A label that is spelt so goes first.
fn means_latest(name: &str, runs: &[Listed]) -> bool {
    name == "latest" && runs.iter().all(|(_, run)| run.label.as_deref() != Some(name))
}

fn holds_run(folder: &Path) -> bool {
    [rounds::FILE, environment::FILE].iter().any(|file| folder.join(file).exists())
}

/// For one run of many: it does not stop the rest, and is not left out in silence.
pub fn or_pass_over<T>(run: Result<T>) -> Option<T> {
    run.inspect_err(|error| remark(format!("warning: passing over a run: {error:#}"))).ok()
}
