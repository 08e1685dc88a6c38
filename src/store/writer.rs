//! A run while it is being measured. Each row reaches the file as soon as it exists.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    slice,
};

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;

use super::{Environment, FORMAT_VERSION, Out, Row, Run, concurrent_runs, file, name_part, rounds};
use crate::text::remark;

pub struct Writer {
    run: Run,
    rounds: File,
    _lock: FolderLock,
}

impl Writer {
    /// Starts a run in a folder that nobody else has.
    pub fn create(out: &Out, mut environment: Environment) -> Result<Self> {
        let rows = environment.planned_rows();
        ensure!(
            rows <= rounds::MOST_ROWS,
            "that would be {rows} rows, and the limit is {}: choose fewer cases or rounds",
            rounds::MOST_ROWS
        );
        environment.format_version = FORMAT_VERSION;
        let results = out.results();
        out.prepare()?;
        sort_last(out, &mut environment)?;
        let unwritable = || super::folders::unwritable(&results);
        let (name, folder) = new_folder(&results, &name(&environment)).with_context(unwritable)?;
        let run = Run { name, folder: folder.clone(), environment, rows: Vec::new() };
        let started = FolderLock::on(&folder).and_then(|lock| Self::start(run, lock));
        started.inspect_err(|_| drop(fs::remove_dir_all(&folder))).with_context(unwritable)
    }

    /// Goes on with an interrupted run. Its file is written anew, which mends a torn end.
    pub fn resume(run: Run) -> Result<Self> {
        let lock = FolderLock::on(&run.folder)?;
        // What was read before the lock may be out of date.
        let run = Run::open(&run.folder)?;
        let unwritable = format!("cannot write to {}", run.folder.display());
        keep_if_edited(&run).and_then(|()| Self::start(run, lock)).context(unwritable)
    }

    fn start(run: Run, lock: FolderLock) -> Result<Self> {
        file::replace(&run.folder, rounds::FILE, &rounds::content(&run.rows)?)?;
        let rounds = File::options().append(true).open(run.folder.join(rounds::FILE))?;
        let mut writer = Self { run, rounds, _lock: lock };
        writer.update(|_| ())?;
        Ok(writer)
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn append(&mut self, row: Row) -> Result<()> {
        let whole = self.rounds.metadata()?.len();
        // A full disk takes part of a line, which must not run into the next.
        let written = self.rounds.write_all(&rounds::lines(slice::from_ref(&row))?);
        written.inspect_err(|_| drop(self.rounds.set_len(whole))).with_context(|| self.stopped())?;
        self.run.rows.push(row);
        Ok(())
    }

    /// Changes the environment, and makes it and all rows so far safe from a power cut.
    pub fn update(&mut self, change: impl FnOnce(&mut Environment)) -> Result<()> {
        change(&mut self.run.environment);
        concurrent_runs::warn_if_met(&mut self.run.environment);
        self.rounds.sync_data().with_context(|| self.stopped())?;
        self.run.environment.write(&self.run.folder)
    }

    pub fn into_run(self) -> Run {
        self.run
    }

    fn stopped(&self) -> String {
        format!(
            "cannot add to {}. What it holds is safe, and `clbandwidth run --resume` finishes it",
            self.run.folder.join(rounds::FILE).display()
        )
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

fn new_folder(results: &Path, stem: &str) -> io::Result<(String, PathBuf)> {
    let (mut name, mut twins) = (stem.to_owned(), 1);
    loop {
        let folder = results.join(&name);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => twins += 1,
            created => return created.map(|()| (name, folder)),
        }
        name = format!("{stem}_{twins}");
    }
}

/// A run's folder, locked against a second writer.
struct FolderLock(File);

impl FolderLock {
    fn on(folder: &Path) -> Result<Self> {
        let lock = File::open(folder)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("{} is being measured right now, by another process", folder.display());
        }
        Ok(Self(lock))
    }
}

impl Drop for FolderLock {
    /// Closing is not enough while a child that is just being started shares the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// A file that a spreadsheet has saved may hold the user's own columns, so it is kept beside the new one.
fn keep_if_edited(run: &Run) -> Result<()> {
    let theirs = fs::read(run.folder.join(rounds::FILE))?;
    let surely_whole = &run.rows[..run.rows.len().saturating_sub(1)];
    if !theirs.starts_with(&rounds::content(surely_whole)?) {
        let name = format!("rounds-before-resume-{}.csv", run.rows.len());
        file::replace(&run.folder, &name, &theirs)?;
    }
    Ok(())
}
