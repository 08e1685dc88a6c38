//! A run of `frame` on disk: `environment.json`, which holds the workload, and `frames.csv`.

mod frames_csv;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{Environment, Out, RunFolder, file};
use crate::case::frame::{Spell, Workload};

#[derive(Clone, Debug)]
pub struct FrameRun {
    pub name: String,
    pub folder: PathBuf,
    pub environment: Environment,
    pub workload: Workload,
    pub spells: Vec<Spell>,
}

impl FrameRun {
    /// `path` is the run's folder, or the file with its frames.
    pub fn open(path: &Path) -> Result<Self> {
        let (folder, frames) = super::folder_and_file(path, frames_csv::FILE);
        let mut environment = Environment::read(folder)?;
        let workload = environment.workload.clone();
        let workload = workload.with_context(|| format!("{} was not made by `clbandwidth frame`", folder.display()))?;
        workload.check().with_context(|| format!("the workload of {} is not valid", folder.display()))?;
        let (spells, torn) = frames_csv::read(&frames)?;
        environment.finished &= !torn;
        Ok(Self { name: super::name_of(folder)?, folder: folder.to_owned(), environment, workload, spells })
    }

    /// Whether `path`, as for [`Self::open`], is a run of this kind.
    pub fn is_at(path: &Path) -> bool {
        Environment::read(super::folder_and_file(path, frames_csv::FILE).0).is_ok_and(|run| run.workload.is_some())
    }
}

/// A run while it is being measured. Each spell reaches the file as soon as it has ended.
pub struct FrameWriter {
    folder: RunFolder,
    file: File,
    environment: Environment,
    workload: Workload,
    spells: Vec<Spell>,
}

impl FrameWriter {
    pub fn create(out: &Out, environment: Environment, workload: &Workload) -> Result<Self> {
        RunFolder::create(
            out,
            Environment { workload: Some(workload.clone()), ..environment },
            |folder, environment| {
                let path = folder.path.join(frames_csv::FILE);
                file::replace(&path, frames_csv::header().as_bytes())?;
                let file = File::options().append(true).open(path)?;
                let mut writer = Self { folder, file, environment, workload: workload.clone(), spells: Vec::new() };
                writer.update(|_| ())?;
                Ok(writer)
            },
        )
    }

    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn spells(&self) -> &[Spell] {
        &self.spells
    }

    pub fn append(&mut self, spell: Spell) -> Result<()> {
        let lines = frames_csv::lines(self.spells.len() + 1, &spell, self.workload.budget)?;
        file::append(&mut self.file, &lines).with_context(|| self.stopped())?;
        self.spells.push(spell);
        Ok(())
    }

    /// Changes the environment, and makes it and all spells so far safe from a power cut.
    pub fn update(&mut self, change: impl FnOnce(&mut Environment)) -> Result<()> {
        change(&mut self.environment);
        self.file.sync_data().with_context(|| self.stopped())?;
        self.folder.save(&mut self.environment)
    }

    fn stopped(&self) -> String {
        format!("cannot add to {}", self.folder.path.join(frames_csv::FILE).display())
    }
}
