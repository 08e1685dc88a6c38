//! A run while it is being measured. Each row reaches the file as soon as it exists.

use std::{
    fs::{self, File},
    slice,
};

use anyhow::{Context, Result, ensure};

use super::{Environment, Out, Row, Run, RunFolder, file, rounds};

pub struct Writer {
    run: Run,
    rounds: File,
    folder: RunFolder,
}

impl Writer {
    /// Starts a run in a folder that nobody else has.
    pub fn create(out: &Out, environment: Environment) -> Result<Self> {
        let rows = environment.planned_rows();
        ensure!(
            rows <= rounds::MOST_ROWS,
            "that would be {rows} rows, and the limit is {}: choose fewer cases or rounds",
            rounds::MOST_ROWS
        );
        RunFolder::create(out, environment, |folder, environment| {
            Self::start(Run { name: folder.name(), folder: folder.path.clone(), environment, rows: Vec::new() }, folder)
        })
    }

    /// Goes on with an interrupted run. Its file is written anew, which mends a torn end.
    pub fn resume(run: Run) -> Result<Self> {
        let folder = RunFolder::lock(&run.folder)?;
        // What was read before the lock may be out of date.
        let run = Run::open(&run.folder)?;
        let unwritable = format!("cannot write to {}", run.folder.display());
        keep_if_edited(&run).and_then(|()| Self::start(run, folder)).context(unwritable)
    }

    fn start(run: Run, folder: RunFolder) -> Result<Self> {
        file::replace(&run.folder.join(rounds::FILE), &rounds::content(&run.rows)?)?;
        let rounds = File::options().append(true).open(run.folder.join(rounds::FILE))?;
        let mut writer = Self { run, rounds, folder };
        writer.update(|_| ())?;
        Ok(writer)
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn append(&mut self, row: Row) -> Result<()> {
        file::append(&mut self.rounds, &rounds::lines(slice::from_ref(&row))?).with_context(|| self.stopped())?;
        self.run.rows.push(row);
        Ok(())
    }

    /// Changes the environment, and makes it and all rows so far safe from a power cut.
    pub fn update(&mut self, change: impl FnOnce(&mut Environment)) -> Result<()> {
        change(&mut self.run.environment);
        self.rounds.sync_data().with_context(|| self.stopped())?;
        self.folder.save(&mut self.run.environment)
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

/// A file that a spreadsheet has saved may hold the user's own columns, so it is kept beside the new one.
fn keep_if_edited(run: &Run) -> Result<()> {
    let theirs = fs::read(run.folder.join(rounds::FILE))?;
    let surely_whole = &run.rows[..run.rows.len().saturating_sub(1)];
    if !theirs.starts_with(&rounds::content(surely_whole)?) {
        let name = format!("rounds-before-resume-{}.csv", run.rows.len());
        file::replace(&run.folder.join(name), &theirs)?;
    }
    Ok(())
}
