//! The plan of `ab`: two runs with the same cases and seed, each of which names the other.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Choices, create, run::DEFAULT_ROUNDS};
use crate::{
    case::Selection,
    measure::{
        devices::Target,
        rounds::{self, Side},
    },
    store::{Environment, Out, Run},
    text::remark,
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
        let expects_two_drivers = old.choice_of_driver() != new.choice_of_driver();
        let (old_target, old) = old.describe("old", shared)?;
        let (new_target, mut new) = new.describe("new", shared)?;
        if expects_two_drivers && old.setup.device.same_driver(&new.setup.device) {
            let warning = format!(
                "both sides load the same driver, {}. If they should not, see that no .icd file or --driver \
                 names it by its whole path, or use --old-driver and --new-driver",
                old.setup.device.driver_name()
            );
            remark(format!("warning: {warning}"));
            new.warnings.push(warning);
        }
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
    /// What may decide which library is loaded.
    fn choice_of_driver(&self) -> (Option<&String>, Vec<&(String, String)>) {
        let decides = |name: &str| name.starts_with("LD_") || name.starts_with("OCL_ICD_");
        (self.driver.as_ref(), self.variables.iter().filter(|(name, _)| decides(name)).collect_vec())
    }

    fn describe(self, name: &str, shared: &Choices) -> Result<(Target, Environment)> {
        // Of two values for one name, the later counts.
        let variables = self.variables.into_iter().rev().unique_by(|(name, _)| name.clone()).collect_vec();
        let recorded = variables.iter().rev().map(without_folders).collect();
        let mut choices = shared.clone();
        choices.label = shared.label.as_ref().map(|label| format!("{label}-{name}"));
        let settings = &mut choices.launcher.settings;
        settings.driver = self.driver.or(settings.driver.take());
        settings.env = variables;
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
