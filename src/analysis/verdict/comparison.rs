//! Old against new. The exit code, each format and the page all take their verdict from here.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use serde::Serialize;

use super::{
    Change, Coverage, Direction, Evidence, Loss, Obstacle, Percent, Purpose, Rules, Sensitivity, StatusChange, Unit,
    launch, loss,
    model::{self, Curve, LEVEL, Scan},
    status::{CaseStatus, Meaning, Statuses},
};
use crate::case::{Case, ProblemKind, Series, Suite};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    NoRegression,
    Regression,
    NoVerdict,
}

/// Why finding nothing proves nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    Obstacle(Obstacle),
    /// Over half of the baseline's series are now measured in another way.
    MostLeftOut,
    /// The slowdown of [`Rules::blind_limit`] could hide in too many series.
    Blind,
    /// That of `--must-detect` could hide in the noise of some series.
    TooNoisy(Percent),
    /// It could hide in cases that were not compared.
    NotAllCompared(Percent),
}

#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    /// Each side's runs, oldest first. Neither is empty.
    pub old: &'a [&'a Evidence],
    pub new: &'a [&'a Evidence],
    pub rules: &'a Rules,
    /// The weakest that any series was judged by.
    pub unit: Unit,
    pub obstacle: Option<Obstacle>,
    /// How many cases' speed was judged.
    pub judged: usize,
    pub coverage: Coverage,
    /// Least sensitive first.
    pub sensitivity: Vec<Sensitivity>,

    // Any of these fails the comparison.
    pub slower: Vec<Change>,
    pub broken: Vec<StatusChange>,
    pub lost: Vec<Loss>,
    /// Cases that no longer fit the device, or are now unsupported though no lost feature says why.
    pub lost_cases: Vec<StatusChange>,
    /// Faults that the old side has too. Unless the purpose is a gate, they are among the `uncompared`.
    pub faults: Vec<StatusChange>,

    pub accepted: Vec<Change>,
    pub accepted_losses: Vec<Loss>,
    pub accepted_lost_cases: Vec<StatusChange>,
    pub faster: Vec<Change>,
    /// Changes of the controls, which are the machine's and not the driver's.
    pub host: Vec<Change>,
    pub fixed: Vec<StatusChange>,
    /// Those that fail on the new side come first.
    pub uncompared: Vec<StatusChange>,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a [&'a Evidence], new: &'a [&'a Evidence], rules: &'a Rules) -> Self {
        let repeated: BTreeSet<_> = new.iter().flat_map(|run| run.cases()).collect();
        let statuses = Statuses::of([old, new], |case| {
            rules.filter.keeps(case) && (rules.purpose == Purpose::Compare || repeated.contains(&case))
        });
        let common = statuses.ok_on_both_sides();
        let revised = model::revised_series([old, new], &common);
        let mut comparison = Self::empty(old, new, rules);
        let judged = comparison.judge_speed(&common);

        // An obstacle or a revision is reason enough for the cases that are fine on both sides.
        let is_explained =
            |case: &Case| comparison.obstacle.is_some() || revised.contains(&case.series) || judged.contains(case);
        let explained = common.iter().copied().filter(is_explained).collect();
        comparison.sort_status_changes(statuses.changes(&explained));

        let baseline = statuses.ok_on_old_side().filter(|&case| comparison.must_cover(case)).collect_vec();
        comparison.coverage = Coverage::of(&baseline, &revised, &judged, &comparison.sensitivity, rules.blind_limit());
        comparison
    }

    pub fn verdict(&self) -> Verdict {
        if self.got_worse() || !self.faults.is_empty() {
            Verdict::Regression
        } else if self.doubts().is_empty() {
            Verdict::NoRegression
        } else {
            Verdict::NoVerdict
        }
    }

    /// `None` if its speed was not judged, and nothing else is wrong with it.
    pub fn verdict_of(&self, series: Series) -> Option<Verdict> {
        let statuses = self.broken.iter().chain(&self.lost_cases).chain(&self.faults).map(|it| it.span);
        let mut failing = statuses.chain(self.slower.iter().map(|it| it.span));
        if failing.any(|span| span.series == series) || self.lost.iter().any(|loss| loss.stops(series)) {
            return Some(Verdict::Regression);
        }
        self.sensitivity.iter().any(|it| it.series == series).then_some(Verdict::NoRegression)
    }

    /// Whether something fails that did not fail on the old side.
    pub fn got_worse(&self) -> bool {
        !(self.slower.is_empty() && self.broken.is_empty() && self.lost.is_empty() && self.lost_cases.is_empty())
    }

    pub fn doubts(&self) -> Vec<Doubt> {
        if let Some(obstacle) = &self.obstacle {
            return vec![Doubt::Obstacle(obstacle.clone())];
        }
        let is_all_compared = self.uncompared.is_empty() && self.coverage.left_out.is_empty();
        let doubts = [
            self.coverage.leaves_out_most().then_some(Doubt::MostLeftOut),
            self.coverage.is_blind().then_some(Doubt::Blind),
            self.rules.must_detect.filter(|_| !self.too_noisy().is_empty()).map(Doubt::TooNoisy),
            self.rules.must_detect.filter(|_| !is_all_compared).map(Doubt::NotAllCompared),
        ];
        doubts.into_iter().flatten().collect()
    }

    /// The series in which the slowdown of `--must-detect` could hide.
    pub fn too_noisy(&self) -> Vec<&Sensitivity> {
        let hides = |series: &&Sensitivity| self.rules.must_detect.is_some_and(|limit| series.percent > limit);
        self.sensitivity.iter().filter(hides).collect()
    }

    /// Whether a run's CPU times kept that measure from being judged.
    pub fn lacks_cpu_times(&self) -> bool {
        self.old.iter().chain(self.new).any(|run| run.has_impossible_cpu_times)
    }

    fn empty(old: &'a [&'a Evidence], new: &'a [&'a Evidence], rules: &'a Rules) -> Self {
        let obstacle = iproduct!(old, new)
            .find_map(|(old, new)| Obstacle::between(&old.environment, &new.environment, rules.same_device));
        Self {
            old,
            new,
            rules,
            unit: Unit::of([old, new]),
            obstacle,
            judged: 0,
            coverage: Coverage::default(),
            sensitivity: Vec::new(),
            slower: Vec::new(),
            broken: Vec::new(),
            lost: Vec::new(),
            lost_cases: Vec::new(),
            faults: Vec::new(),
            accepted: Vec::new(),
            accepted_losses: Vec::new(),
            accepted_lost_cases: Vec::new(),
            faster: Vec::new(),
            host: Vec::new(),
            fixed: Vec::new(),
            uncompared: Vec::new(),
        }
    }

    /// Fills in the changes of speed, or finds an obstacle. Returns the cases that were judged.
    fn judge_speed(&mut self, common: &BTreeSet<Case>) -> BTreeSet<Case> {
        if self.obstacle.is_some() {
            return BTreeSet::new();
        }
        let sides = [self.old, self.new];
        let curves = Curve::all(sides, common, self.rules);
        if !curves.iter().any(|curve| self.rules.judges(curve.series)) {
            let revised = model::revised_series(sides, common);
            let mut shared =
                common.iter().map(|case| case.series).filter(|&series| self.rules.judges(series)).peekable();
            self.obstacle = match shared.peek() {
                None => Some(Obstacle::NothingInCommon),
                Some(_) => shared.any(|series| !revised.contains(&series)).then_some(Obstacle::FewRounds),
            };
            if self.obstacle.is_some() {
                return BTreeSet::new();
            }
        }
        let scan = Scan::new(&curves, self.rules, LEVEL);
        let (changes, host): (Vec<_>, _) = scan.changes().into_iter().partition(|it| self.rules.judges(it.span.series));
        let (slower, faster) = changes.into_iter().partition(|change| change.direction == Direction::Slower);
        self.sort_slowdowns(slower);
        (self.faster, self.host, self.sensitivity) = (faster, host, scan.sensitivity());
        self.unit = curves.iter().map(Curve::unit).min().unwrap_or(self.unit);

        let judged: BTreeSet<_> = curves.iter().flat_map(Curve::cases).collect();
        self.judged = judged.len();
        judged
    }

    fn sort_slowdowns(&mut self, mut slowdowns: Vec<Change>) {
        launch::mark_explained(&mut slowdowns, self.old);
        let is_within_limit = |change: &Change| {
            self.rules.accepted.limit(&change.span.series.to_string()).map(|limit| change.is_within(limit))
        };
        let mut launches = slowdowns.iter().filter(|it| it.span.series == Series::LAUNCH);
        let is_launch_accepted = launches.all(|change| is_within_limit(change) == Some(true));
        let is_accepted =
            |change: &Change| is_within_limit(change).unwrap_or(change.explained_by_launch && is_launch_accepted);
        (self.accepted, self.slower) = slowdowns.into_iter().partition(is_accepted);
    }

    fn sort_status_changes(&mut self, changes: Vec<StatusChange>) {
        let rules = self.rules;
        // Another device has other features, and has lost nothing.
        let is_same_device = !matches!(self.obstacle, Some(Obstacle::OtherHardware { .. }));
        let of_interest = Suite::Full.series().into_iter().filter(|&series| rules.filter.matches_series(series));
        let of_interest = of_interest.collect_vec();
        let mut losses = if is_same_device { Loss::all(self.old, self.new) } else { Vec::new() };
        losses.retain(|loss| of_interest.iter().any(|&series| loss.concerns(series)));

        let has_less_memory = loss::has_less_memory(self.old, self.new);
        for change in changes {
            let series = change.span.series;
            let lacks_room = (change.old, change.new) == (CaseStatus::Ok, CaseStatus::Problem(ProblemKind::NoMemory));
            let meaning =
                if lacks_room && has_less_memory && !series.is_control() { Meaning::Lost } else { change.meaning };
            let list = match meaning {
                Meaning::Broken => &mut self.broken,
                Meaning::StillFaulty if rules.purpose == Purpose::Gate => &mut self.faults,
                Meaning::Fixed => &mut self.fixed,
                Meaning::Lost | Meaning::NotCompared if losses.iter().any(|loss| loss.stops(series)) => continue,
                Meaning::Lost if rules.accepted.allows_loss(&series.to_string()) => &mut self.accepted_lost_cases,
                Meaning::Lost if is_same_device => &mut self.lost_cases,
                // Older runs lack some of the controls.
                Meaning::NotCompared if !rules.judges(series) => continue,
                Meaning::Lost | Meaning::StillFaulty | Meaning::NotCompared => &mut self.uncompared,
            };
            list.push(change);
        }
        self.uncompared.sort_by_key(|change| !change.new.is_finding());
        (self.accepted_losses, self.lost) = losses.into_iter().partition(|loss| rules.accepted.allows_loss(&loss.name));
    }

    /// Whether the verdict should cover this case of the baseline.
    fn must_cover(&self, Case { series, size }: Case) -> bool {
        let is_given_up = self.accepted_losses.iter().any(|loss| loss.stops(series))
            || self.accepted_lost_cases.iter().any(|it| it.span.series == series && it.span.sizes().contains(&size))
            || (self.rules.accepted.allows_loss(&series.to_string())
                && !self.new.iter().any(|run| run.has_timed(series)));
        self.rules.judges(series) && !is_given_up
    }
}
