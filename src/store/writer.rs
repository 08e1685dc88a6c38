//! A run while it is being measured. Each row reaches the file as soon as it exists.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
};

use anyhow::{Context, Result};

use super::{Environment, Out, Row, Run, rounds};

pub struct Writer {
    run: Run,
    rounds: File,
}

impl Writer {
    /// Starts a run in a folder that nobody else has.
    pub fn create(out: &Out, environment: Environment) -> Result<Self> {
        let results = out.results();
        let unwritable = || format!("cannot write to {}; choose another folder with --out", results.display());
        fs::create_dir_all(&results).with_context(unwritable)?;
        let stem = name(&environment);
        let mut name = stem.clone();
        for twin in 2.. {
            match fs::create_dir(results.join(&name)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => name = format!("{stem}_{twin}"),
                created => {
                    created.with_context(unwritable)?;
                    break;
                }
            }
        }
        let folder = results.join(&name);
        let mut rounds = File::create_new(folder.join(rounds::FILE)).with_context(unwritable)?;
        writeln!(rounds, "{}", rounds::HEADER).with_context(unwritable)?;
        environment.write(&folder)?;
        Ok(Self { run: Run { name, folder, environment, rows: Vec::new() }, rounds })
    }

    /// Goes on with an interrupted run.
    pub fn resume(run: Run) -> Result<Self> {
        let rounds = File::options().append(true).open(run.folder.join(rounds::FILE))?;
        Ok(Self { run, rounds })
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn append(&mut self, row: Row) -> Result<()> {
        self.rounds
            .write_all(&rounds::line(&row)?)
            .with_context(|| format!("cannot add to {}", self.run.folder.join(rounds::FILE).display()))?;
        self.run.rows.push(row);
        Ok(())
    }

    /// Changes the environment, and makes it and all rows so far safe from a power cut.
    pub fn update(&mut self, change: impl FnOnce(&mut Environment)) -> Result<()> {
        change(&mut self.run.environment);
        self.rounds.sync_data()?;
        self.run.environment.write(&self.run.folder)
    }

    pub fn into_run(self) -> Run {
        self.run
    }
}

fn name(environment: &Environment) -> String {
    let device = &environment.setup.device;
    let part = |text: &str| slug::slugify(text).chars().take(48).collect::<String>();
    format!("{}_{}_{}", environment.started.strftime("%Y%m%dT%H%M%SZ"), part(&device.name), part(&device.driver_name()))
}
