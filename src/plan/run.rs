//! The plan of `run` and of `cargo bench`.

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Choices, create, resume};
use crate::{
    case::{Case, Filter, Selection, with_control},
    measure::{
        devices::Target,
        rounds::{self, Side},
    },
    setup::Device,
    store::{Environment, MOST_ROUNDS, Out, Run},
};

pub(super) const DEFAULT_ROUNDS: u32 = 10;

pub struct Request {
    pub choices: Choices,
    /// The cases of a new run.
    pub selection: Selection,
    /// Which of the baseline's cases to repeat.
    pub filter: Filter,
    pub rounds: Option<u32>,
    /// The name of an interrupted run to finish.
    pub resume: Option<String>,
    /// The name of a run to repeat.
    pub baseline: Option<String>,
}

impl Request {
    /// For a new run that repeats no other.
    pub fn new(choices: Choices, selection: Selection, rounds: Option<u32>) -> Self {
        Self { choices, selection, filter: Filter::default(), rounds, resume: None, baseline: None }
    }
}

pub struct Plan {
    /// Including those that a device may lack.
    pub cases: Vec<Case>,
    pub interrupted: Option<Run>,
    pub baseline: Option<Run>,
    selection: Selection,
    rounds: u32,
    choices: Choices,
}

impl Plan {
    /// Starts no worker, and writes nothing.
    pub fn new(out: &Out, request: Request) -> Result<Self> {
        let interrupted = request.resume.map(|name| out.find(Some(&name))).transpose()?;
        let board = &request.choices.board;
        let baseline = request.baseline.map(|name| find_baseline(out, &name, board)).transpose()?;
        let (cases, rounds) = match (&interrupted, &baseline) {
            (Some(run), _) => {
                resume::check(run, &request.choices)?;
                (run.environment.cases.clone(), run.environment.rounds)
            }
            (None, Some(run)) => (
                cases_to_repeat(&run.environment, &request.filter)
                    .with_context(|| format!("cannot repeat {}", run.name))?,
                run.environment.rounds.clamp(DEFAULT_ROUNDS, MOST_ROUNDS),
            ),
            (None, None) => (request.selection.cases()?, DEFAULT_ROUNDS),
        };
        let rounds = request.rounds.unwrap_or(rounds);
        Ok(Self { cases, interrupted, baseline, selection: request.selection, rounds, choices: request.choices })
    }

    /// An earlier run's cases are all tried again, so that a feature that the device has lost shows.
    pub fn cases_on(&self, device: &Device) -> Vec<Case> {
        let is_wanted = |&case: &Case| self.earlier().is_some() || self.selection.suits(case, device);
        self.cases.iter().copied().filter(is_wanted).collect()
    }

    /// What `--list` prints: the cases that every device gets, one to a line.
    pub fn listing(&self) -> String {
        self.cases_on(&Device::default()).iter().join("\n")
    }

    /// Keeps these cases, and the controls at their sizes.
    pub fn narrow_to(&mut self, cases: Vec<Case>) {
        let kept = with_control(cases);
        self.cases.retain(|case| kept.binary_search(case).is_ok());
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
                create(out, Environment { cases: self.cases_on(&target.device), rounds: self.rounds, ..environment })?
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

/// A label may stand for runs of several boards.
fn find_baseline(out: &Out, name: &str, board: &Option<String>) -> Result<Run> {
    Run::open(&out.choose(Some(name), |run| run.has_cases() && (board.is_none() || run.board == *board))?)
}

fn cases_to_repeat(baseline: &Environment, filter: &Filter) -> Result<Vec<Case>> {
    filter.check(baseline.cases.iter().copied())?;
    Ok(baseline.cases.iter().copied().filter(|&case| filter.keeps(case)).collect())
}
