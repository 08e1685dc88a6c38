//! The plan of `ab`: two runs with the same cases and seed, each of which names the other.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Choices, create, run::DEFAULT_ROUNDS};
use crate::{
    case::Selection,
    measure::{
        devices::Target,
        rounds::{self, Side},
    },
    store::{Environment, Out, Run},
};

/// What sets one side apart from the other.
pub struct SideChoices {
    pub driver: Option<String>,
    pub variables: Vec<(String, String)>,
}

pub struct Pair {
    pub old: Environment,
    pub new: Environment,
    targets: [Target; 2],
}

impl Pair {
    /// Finds each side's device, and writes nothing.
    pub fn new(
        shared: &Choices,
        [old, new]: [SideChoices; 2],
        selection: &Selection,
        rounds: Option<u32>,
    ) -> Result<Self> {
        let mut cases = selection.cases()?;
        let rounds = rounds.unwrap_or(DEFAULT_ROUNDS);
        let (old_target, old) = old.describe("old", shared)?;
        let (new_target, new) = new.describe("new", shared)?;
        // A feature that only one side has must show.
        cases.retain(|&case| [&old, &new].iter().any(|side| selection.suits(case, &side.setup.device)));
        let seed = old.seed;
        let [old, new] = [old, new].map(|side| Environment { seed, rounds, cases: cases.clone(), ..side });
        Ok(Self { old, new, targets: [old_target, new_target] })
    }

    pub fn measure(self, out: &Out) -> Result<[Run; 2]> {
        let (mut old, mut new) = (create(out, self.old)?, create(out, self.new)?);
        let [old_name, new_name] = [&old, &new].map(|writer| writer.run().name.clone());
        old.update(|environment| environment.partner = Some(new_name.clone()))?;
        new.update(|environment| environment.partner = Some(old_name.clone()))?;
        let [old_target, new_target] = self.targets;
        let sides = [Side { target: old_target, writer: old }, Side { target: new_target, writer: new }];
        rounds::complete(sides).with_context(|| {
            format!(
                "the runs have stopped. `clbandwidth compare {old_name} {new_name}` judges what was measured. The cause"
            )
        })
    }
}

impl SideChoices {
    fn describe(self, name: &str, shared: &Choices) -> Result<(Target, Environment)> {
        let recorded = self.variables.iter().map(without_folders).collect();
        let mut choices = shared.clone();
        choices.label = shared.label.as_ref().map(|label| format!("{label}-{name}"));
        let settings = &mut choices.launcher.settings;
        settings.driver = self.driver.or(settings.driver.take());
        settings.env = self.variables;
        settings.has_partner = true;
        let target = choices.target(None).with_context(|| format!("on the {name} side"))?;
        let environment = Environment { settings: recorded, ..choices.environment(&target, None)? };
        Ok((target, environment))
    }
}

/// Runs get shared, and folders may name a user.
fn without_folders((name, value): &(String, String)) -> String {
    match Path::new(value).file_name().filter(|_| value.starts_with(['/', '~']) || value.contains(":/")) {
        Some(last) => format!("{name}=.../{}", last.display()),
        None => format!("{name}={value}"),
    }
}
