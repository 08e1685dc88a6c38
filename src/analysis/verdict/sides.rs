//! Which of the runs that two names stand for are compared.

use anyhow::{Result, ensure};
use itertools::{Itertools, iproduct};

use super::{Evidence, Obstacle, same_history};

pub struct Sides<'a> {
    pub old: Vec<&'a Evidence>,
    pub new: Vec<&'a Evidence>,
    /// Runs of another device, or measured in another way.
    pub passed_over: Vec<&'a Evidence>,
}

impl<'a> Sides<'a> {
    /// A label or a driver may stand for runs of several devices, and for the very run that it is compared with.
    pub fn choose(old: &'a [Evidence], new: &'a [Evidence]) -> Result<Self> {
        let mut sides = Self { old: old.iter().collect(), new: new.iter().collect(), passed_over: Vec::new() };
        if old.len() == 1 && new.len() == 1 {
            return Ok(sides);
        }
        let (larger, smaller) = if old.len() > new.len() { (&mut sides.old, new) } else { (&mut sides.new, old) };
        larger.retain(|run| smaller.iter().all(|other| other.name != run.name));
        ensure!(!larger.is_empty(), "OLD and NEW stand for the same runs");

        let latest_alike = iproduct!(&sides.new, &sides.old).filter(|(new, old)| are_alike(old, new)).last();
        if let Some((&latest, _)) = latest_alike {
            sides.keep(|run| are_alike(run, latest));
        }
        // One run without its partner would cost all the others their pairing.
        let pairs = iproduct!(&sides.old, &sides.new).filter(|(old, new)| old.is_partner_of(new));
        let paired = pairs.flat_map(|(old, new)| [old.name.clone(), new.name.clone()]).collect_vec();
        if !paired.is_empty() {
            sides.keep(|run| paired.contains(&run.name));
        }
        check_one_driver("OLD", &sides.old)?;
        check_one_driver("NEW", &sides.new)?;
        Ok(sides)
    }

    fn keep(&mut self, is_kept: impl Fn(&Evidence) -> bool) {
        for runs in [&mut self.old, &mut self.new] {
            self.passed_over.extend(runs.extract_if(.., |run| !is_kept(run)));
        }
    }
}

fn are_alike(one: &Evidence, other: &Evidence) -> bool {
    let [one, other] = [&one.environment, &other.environment];
    same_history(one, other) && Obstacle::between(one, other, false).is_none()
}

/// The spread between two drivers would count as noise, and hide a regression.
fn check_one_driver(name: &str, runs: &[&Evidence]) -> Result<()> {
    let devices = || runs.iter().map(|run| &run.environment.setup.device);
    ensure!(
        devices().array_combinations().all(|[one, other]| one.same_driver(other)),
        "{name} stands for runs of several drivers or builds ({}): name one run, or a label of one driver",
        devices().map(|device| device.driver_name()).unique().join(", ")
    );
    Ok(())
}
