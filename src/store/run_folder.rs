//! The folder of a run that is being measured: its name, its lock and its `environment.json`.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use jiff::SignedDuration;

use super::{Environment, FORMAT_VERSION, Out, concurrent_runs, folders::unwritable, name_part};
use crate::text::remark;

/// It is locked against a second writer.
pub struct RunFolder {
    pub path: PathBuf,
    lock: File,
}

impl RunFolder {
    /// Makes a folder that nobody else has, and has `start` write its first files. If that fails, nothing is left.
    pub fn create<T>(
        out: &Out,
        mut environment: Environment,
        start: impl FnOnce(Self, Environment) -> Result<T>,
    ) -> Result<T> {
        environment.format_version = FORMAT_VERSION;
        out.prepare()?;
        sort_last(out, &mut environment)?;
        let results = out.results();
        let path = new_folder(&results, &name(&environment)).with_context(|| unwritable(&results))?;
        let started = Self::lock(&path).and_then(|folder| start(folder, environment));
        started.inspect_err(|_| drop(fs::remove_dir_all(&path))).with_context(|| unwritable(&results))
    }

    pub fn lock(path: &Path) -> Result<Self> {
        let lock = File::open(path)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("{} is being measured right now, by another process", path.display());
        }
        Ok(Self { path: path.to_owned(), lock })
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Writes `environment.json`, with a warning in it if another run has been measuring too.
    pub fn save(&self, environment: &mut Environment) -> Result<()> {
        concurrent_runs::warn_if_met(environment);
        environment.write(&self.path)
    }
}

impl Drop for RunFolder {
    /// Closing is not enough while a child that is just being started shares the descriptor.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

/// A board without a clock battery starts in the past, and its new run must still count as the latest.
fn sort_last(out: &Out, environment: &mut Environment) -> Result<()> {
    if let Some(last) = out.last_order()?.filter(|&last| last > environment.started) {
        environment.sorts_as = Some(last.saturating_add(SignedDuration::from_micros(1))?);
        remark(format!(
            "warning: the clock says {:.0}, but a stored run is from {last:.0}. One of the two is wrong, and the new \
             run counts as the later one",
            environment.started
        ));
    }
    Ok(())
}

fn name(environment: &Environment) -> String {
    let device = &environment.setup.device;
    let time = environment.started.strftime("%Y%m%dT%H%M%SZ");
    format!("{time}_{}_{}", name_part(&device.name), name_part(&device.driver_name()))
}

fn new_folder(results: &Path, stem: &str) -> io::Result<PathBuf> {
    let (mut name, mut twins) = (stem.to_owned(), 1);
    loop {
        let folder = results.join(&name);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => twins += 1,
            created => return created.map(|()| folder),
        }
        name = format!("{stem}_{twins}");
    }
}
