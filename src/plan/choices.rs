//! What every measuring command starts with: a device, a description of the set-up, and a new folder.

use anyhow::Result;
use jiff::Timestamp;

use crate::{
    case::{METHOD_REVISION, revisions},
    measure::{
        self, Launcher,
        devices::{self, Target},
    },
    report,
    store::{Environment, FORMAT_VERSION, Out, Writer},
    text::remark,
};

/// What the user has chosen. Where a method takes an `earlier` run, that run fills in what was left open.
#[derive(Clone, Debug)]
pub struct Choices {
    pub launcher: Launcher,
    pub device: Option<String>,
    pub label: Option<String>,
    pub board: Option<String>,
    pub seed: Option<u32>,
}

impl Choices {
    pub fn target(&self, earlier: Option<&Environment>) -> Result<Target> {
        let earlier_device = earlier.map(|earlier| &earlier.setup.device);
        let target = devices::choose(&self.launcher, self.device.as_deref(), earlier_device)?;
        remark(format!("Measuring {}", report::devices::title(&target.device)));
        Ok(target)
    }

    /// The environment of a run that starts now. The caller adds what is to be measured.
    pub fn environment(&self, target: &Target, earlier: Option<&Environment>) -> Result<Environment> {
        Ok(Environment {
            format_version: FORMAT_VERSION,
            method_revision: METHOD_REVISION,
            revisions: revisions(),
            tool_version: env!("CARGO_PKG_VERSION").into(),
            started: Timestamp::now(),
            label: self.label.clone(),
            board: self.board.clone().or_else(|| earlier?.board.clone()),
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..)),
            setup: measure::describe(target)?,
            ..Environment::default()
        })
    }
}

/// Makes a new run's folder.
pub fn create(out: &Out, environment: Environment) -> Result<Writer> {
    let writer = Writer::create(out, environment)?;
    let run = writer.run();
    let Environment { cases, rounds, setup, .. } = &run.environment;
    setup.machine.governor_advice().into_iter().for_each(remark);
    if !cases.is_empty() {
        remark(format!("{} cases, {rounds} rounds, into {}", cases.len(), run.folder.display()));
    }
    Ok(writer)
}
