//! The plan of `run` and of `cargo bench`.

use anyhow::{Context, Result};

use super::{Choices, create, resume};
use crate::{
    case::{Case, Selection},
    measure::{
        devices::Target,
        rounds::{self, Side},
    },
    store::{Environment, MOST_ROUNDS, Out, Run},
};

pub(super) const DEFAULT_ROUNDS: u32 = 10;

pub struct Request {
    pub choices: Choices,
    pub selection: Selection,
    pub rounds: Option<u32>,
    /// The name of an interrupted run to finish.
    pub resume: Option<String>,
    /// The name of a run to repeat.
    pub baseline: Option<String>,
}

pub struct Plan {
    pub cases: Vec<Case>,
    pub interrupted: Option<Run>,
    pub baseline: Option<Run>,
    rounds: u32,
    choices: Choices,
}

impl Plan {
    /// Starts no worker, and writes nothing.
    pub fn new(out: &Out, request: Request) -> Result<Self> {
        let open = |name: Option<String>| name.map(|name| out.find(Some(&name))).transpose();
        let (interrupted, baseline) = (open(request.resume)?, open(request.baseline)?);
        if let Some(run) = &interrupted {
            resume::check(run, &request.choices)?;
        }
        let (cases, rounds) = match interrupted.as_ref().or(baseline.as_ref()) {
            Some(Run { environment, .. }) => {
                (environment.cases.clone(), environment.rounds.clamp(DEFAULT_ROUNDS, MOST_ROUNDS))
            }
            None => (request.selection.cases()?, DEFAULT_ROUNDS),
        };
        Ok(Self { cases, interrupted, baseline, rounds: request.rounds.unwrap_or(rounds), choices: request.choices })
    }

    pub fn target(&self) -> Result<Target> {
        self.choices.target(self.earlier())
    }

    /// Makes the run's folder, or takes over that of the interrupted run.
    pub fn begin(&self, out: &Out, target: Target) -> Result<Side> {
        let writer = match &self.interrupted {
            Some(run) => resume::writer(run, &target)?,
            None => {
                let environment = self.choices.environment(&target, self.earlier())?;
                create(out, Environment { cases: self.cases.clone(), rounds: self.rounds, ..environment })?
            }
        };
        Ok(Side { target, writer })
    }

    pub fn measure(side: Side) -> Result<Run> {
        let folder = shell_words::quote(&side.writer.run().folder.to_string_lossy()).into_owned();
        let [run] = rounds::complete([side]).with_context(|| {
            format!(
                "the run has stopped. What was measured is kept, and `clbandwidth run --resume {folder}` finishes it. \
                 The cause"
            )
        })?;
        Ok(run)
    }

    fn earlier(&self) -> Option<&Environment> {
        self.interrupted.as_ref().or(self.baseline.as_ref()).map(|run| &run.environment)
    }
}
