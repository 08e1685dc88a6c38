//! The ways in which recordings are set against each other.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use clbandwidth::{
    analysis::verdict::{Evidence, FEWEST_RUNS, Purpose, Rules},
    store::{Environment, Run},
};
use itertools::{Itertools, iproduct};

/// Old runs and new runs of an unchanged driver.
pub type Sides<'a> = [Vec<&'a Evidence>; 2];

pub struct Design<'a> {
    pub name: String,
    pub rules: Rules,
    /// Never empty.
    pub comparisons: Vec<Sides<'a>>,
}

/// The finished runs of one folder, oldest first.
pub struct Recordings {
    /// Those of `run` that have the longest list of cases.
    pub runs: Vec<Evidence>,
    /// The others of `run`.
    smaller: Vec<Evidence>,
    of_ab: Vec<Evidence>,
}

impl Recordings {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = Some(folder.join("results")).filter(|results| results.is_dir()).unwrap_or(folder.into());
        let mut all = Vec::new();
        for entry in fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let path = entry?.path();
            if Environment::read(&path).is_ok_and(|run| run.finished && run.has_cases()) {
                all.push(Evidence::of(&Run::open(&path)?));
            }
        }
        ensure!(all.len() >= 2, "{} needs two finished runs", folder.display());
        all.sort_by_key(|run| run.environment.order());
        let (of_ab, plain): (Vec<_>, Vec<_>) = all.into_iter().partition(|run| run.environment.partner.is_some());
        let most_cases = plain.iter().map(|run| run.environment.cases.len()).max();
        let (runs, smaller) = plain.into_iter().partition(|run| Some(run.environment.cases.len()) == most_cases);
        Ok(Self { runs, smaller, of_ab })
    }

    pub fn describe(&self) -> String {
        let all = || [&self.runs, &self.smaller, &self.of_ab].into_iter().flatten().map(|run| &run.environment);
        let (first, last) = all().map(|run| run.started).minmax().into_option().unwrap_or_default();
        format!(
            "{}: {} runs, {} smaller ones and {} of `ab`, over {} minutes",
            all().map(|run| run.setup.device.to_string()).unique().join(" and "),
            self.runs.len(),
            self.smaller.len(),
            self.of_ab.len() / 2,
            last.duration_since(first).as_mins()
        )
    }

    pub fn designs(&self) -> Vec<Design<'_>> {
        let single = self.runs.iter().array_combinations().map(|[old, new]| [vec![old], vec![new]]);
        let groups = self.runs.windows(FEWEST_RUNS).enumerate().array_combinations();
        let groups = groups.filter(|[(old, _), (new, _)]| new - old >= FEWEST_RUNS);
        let groups = groups.map(|sides| sides.map(|(_, runs)| runs.iter().collect()));
        let mixed = iproduct!(&self.runs, &self.smaller).map(|(old, new)| [vec![old], vec![new]]);
        let pairs = self.of_ab.iter().array_combinations().filter(|[old, new]| old.is_partner_of(new)).collect_vec();
        let pooled = pairs.iter().array_combinations().map(|[a, b]| [0, 1].map(|side| vec![a[side], b[side]]));
        let designs = [
            Design::both_ways("`compare`", Purpose::Compare, single),
            Design::both_ways("`compare`, 3 runs a side", Purpose::Compare, groups),
            Design::both_ways("`compare` with a smaller suite", Purpose::Previous, mixed),
            Design::both_ways("`ab`", Purpose::Compare, pairs.iter().map(|pair| pair.map(|run| vec![run]))),
            Design::both_ways("`ab`, two recordings pooled", Purpose::Compare, pooled),
        ];
        designs.into_iter().filter(|design| !design.comparisons.is_empty()).collect()
    }
}

impl<'a> Design<'a> {
    fn both_ways(name: &str, purpose: Purpose, all: impl Iterator<Item = Sides<'a>>) -> Self {
        let comparisons = all.flat_map(|[old, new]| [[old.clone(), new.clone()], [new, old]]).collect();
        Self { name: name.into(), rules: Rules { purpose, ..Rules::default() }, comparisons }
    }
}
