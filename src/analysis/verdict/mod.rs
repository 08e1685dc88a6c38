//! Whether a driver got worse: one answer from a thousand noisy cases.

mod curve;
mod drift;
mod evidence;
pub mod history;
mod scan;
mod shift;
mod standing;
mod step;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, str::FromStr};

use anyhow::{Context, Error, Result};
use curve::Curve;
pub use curve::{FEWEST_RUNS, MARGIN_BETWEEN_PLANS, Unit};
pub use evidence::{Evidence, Obstacle, same_history, speed};
use itertools::{Itertools, iproduct};
pub use scan::{Change, Direction, Sensitivity, WINDOW};
use scan::{LEVEL, Scan};
use serde::Serialize;
use standing::Standings;
pub use standing::{Lapse, Standing};

pub use crate::analysis::summary::FEWEST_ROUNDS;
use crate::{case::Series, units::Bytes};

/// By how much one time exceeds another.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, derive_more::Display)]
#[display("{_0:.*}%", usize::from(_0.abs() < 9.95 && _0.fract() != 0.0))]
pub struct Percent(pub f64);

impl Percent {
    fn of(logarithm: f64) -> Self {
        Self(100.0 * logarithm.exp_m1())
    }

    fn logarithm(self) -> f64 {
        (self.0 / 100.0).ln_1p()
    }
}

impl FromStr for Percent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().trim_end_matches('%').trim_end().parse().ok();
        number.filter(|number| (0.0..=1e6).contains(number)).map(Self).context("give a percentage such as 5 or 2.5%")
    }
}

/// Neighbouring sizes of one series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Span {
    pub series: Series,
    pub from_bytes: Bytes,
    pub to_bytes: Bytes,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Smaller changes do not count.
    pub margin: Percent,
    /// There is no verdict unless a slowdown of this much would have shown everywhere.
    pub must_detect: Option<Percent>,
    /// The machine is on trial too, so a slower host is no excuse.
    pub whole_system: bool,
    /// The user knows that the hardware is the same.
    pub same_device: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { margin: Percent(3.0), must_detect: None, whole_system: false, same_device: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    NoRegression,
    Regression,
    NoVerdict,
}

#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    /// Each side's runs, oldest first. Neither is empty.
    pub old: &'a [&'a Evidence],
    pub new: &'a [&'a Evidence],
    pub rules: Rules,
    /// The weakest that any series was judged by.
    pub unit: Unit,
    pub obstacle: Option<Obstacle>,
    /// How many cases' speed was judged.
    pub judged: usize,
    /// How many series had [`MARGIN_BETWEEN_PLANS`] in place of the rules' margin.
    pub widened: usize,
    pub slower: Vec<Change>,
    pub faster: Vec<Change>,
    /// Changes of the control, which are the machine's and not the driver's.
    pub host: Vec<Change>,
    pub broken: Vec<Lapse>,
    pub mended: Vec<Lapse>,
    /// Those that fail on the new side come first.
    pub uncompared: Vec<Lapse>,
    /// Least sensitive first.
    pub sensitivity: Vec<Sensitivity>,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a [&'a Evidence], new: &'a [&'a Evidence], rules: Rules) -> Self {
        let units: &[Unit] = match (old, new) {
            ([old], [new]) if old.is_partner_of(new) => &[Unit::Pair],
            // Not every run need have every series.
            _ if old.len().min(new.len()) >= FEWEST_RUNS => &[Unit::Run, Unit::Round],
            _ => &[Unit::Round],
        };
        let standings = Standings::of([old, new]);
        let common = standings.ok_on_both_sides();
        let mut curves = Curve::all([old, new], &common, units, &rules);
        let unit = curves.iter().map(|curve| curve.unit).min().unwrap_or(units[0]);
        let on_trial = |series: Series| series != Series::CONTROL || rules.whole_system;
        let obstacle = iproduct!(old, new)
            .find_map(|(old, new)| Obstacle::between(&old.environment, &new.environment, rules.same_device))
            .or_else(|| (!common.iter().any(|case| on_trial(case.series))).then_some(Obstacle::NothingInCommon))
            .or_else(|| (!curves.iter().any(|curve| on_trial(curve.series))).then_some(Obstacle::FewRounds));
        if obstacle.is_some() {
            curves.clear();
        }
        let judged: BTreeSet<_> =
            curves.iter().flat_map(|curve| curve.sizes.iter().map(|&size| curve.series.at(size))).collect();

        let scan = Scan::new(&curves, &rules, LEVEL);
        let [(slower, slower_host), (faster, faster_host)] = [Direction::Slower, Direction::Faster].map(|direction| {
            scan.changes(direction).into_iter().partition::<Vec<_>, _>(|change| on_trial(change.span.series))
        });
        // An obstacle is reason enough for the cases that are fine on both sides.
        let lapses = standings.lapses(if obstacle.is_some() { &common } else { &judged });
        let (broken, others): (Vec<_>, Vec<_>) = lapses.into_iter().partition(Lapse::broke);
        let (mended, mut uncompared): (_, Vec<_>) = others.into_iter().partition(Lapse::was_mended);
        uncompared.sort_by_key(|lapse| !lapse.new.is_finding());
        Self {
            old,
            new,
            rules,
            unit,
            obstacle,
            judged: judged.len(),
            widened: curves.iter().filter(|curve| on_trial(curve.series) && curve.margin > rules.margin).count(),
            slower,
            faster,
            host: [slower_host, faster_host].concat(),
            broken,
            mended,
            uncompared,
            sensitivity: scan.sensitivity(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        if !self.slower.is_empty() || !self.broken.is_empty() {
            Verdict::Regression
        } else if self.obstacle.is_some() || !self.too_noisy().is_empty() || self.lacks_cases() || self.lost_most() {
            Verdict::NoVerdict
        } else {
            Verdict::NoRegression
        }
    }

    /// The series in which the slowdown that must be detected could hide.
    pub fn too_noisy(&self) -> Vec<&Sensitivity> {
        let hides = |series: &&Sensitivity| self.rules.must_detect.is_some_and(|limit| series.percent > limit);
        self.sensitivity.iter().filter(hides).collect_vec()
    }

    /// Whether most of what worked before, and was measured again, could not be judged.
    pub fn lost_most(&self) -> bool {
        let lost =
            self.uncompared.iter().filter(|lapse| lapse.old == Standing::Ok && lapse.new != Standing::NotMeasured);
        self.obstacle.is_none() && lost.map(|lapse| lapse.cases).sum::<usize>() > self.judged
    }

    /// Whether a slowdown that must be detected could hide in cases that were not compared.
    pub fn lacks_cases(&self) -> bool {
        self.rules.must_detect.is_some() && !self.uncompared.is_empty()
    }
}
