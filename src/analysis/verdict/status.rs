//! The cases whose speed is not judged: those that broke, were fixed, or cannot be compared.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::{Evidence, Span};
use crate::{
    analysis::summary::disqualifying_problem,
    case::{Case, Problem, ProblemKind},
};

/// How a case fared on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
pub enum CaseStatus {
    #[display("ok")]
    Ok,
    #[display("not measured")]
    NotMeasured,
    #[serde(untagged)]
    Problem(ProblemKind),
}

impl CaseStatus {
    pub fn is_finding(self) -> bool {
        matches!(self, Self::Problem(kind) if kind.is_finding())
    }
}

/// What the two statuses of a case mean for the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It has a new fault, or a worse one.
    Broken,
    /// It worked, and is now unsupported.
    Lost,
    /// Its fault is no worse than before.
    StillFaulty,
    Fixed,
    NotCompared,
}

/// Neighbouring sizes that fared alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StatusChange {
    #[serde(flatten)]
    pub span: Span,
    pub cases: usize,
    pub old: CaseStatus,
    pub new: CaseStatus,
    /// What went wrong at the first of them.
    pub note: Option<String>,
    #[serde(skip)]
    pub meaning: Meaning,
}

impl StatusChange {
    pub fn is_broken(&self) -> bool {
        self.meaning == Meaning::Broken
    }
}

/// One case on one side.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a> {
    pub status: CaseStatus,
    problem: Option<&'a Problem>,
    /// The share of rounds in which it was timed.
    worked: f64,
}

impl<'a> Outcome<'a> {
    pub fn of(runs: &[&'a Evidence], case: Case) -> Self {
        let timed: usize = runs.iter().filter_map(|run| run.timed.get(&case)).map(Vec::len).sum();
        let rounds: u32 = runs.iter().map(|run| run.last_round.max(1)).sum();
        let has_worked = timed > 0;
        let problems = runs.iter().filter_map(|run| run.summary.get(&case)?.as_ref().err());
        let problem = disqualifying_problem(problems, has_worked);
        let status = match problem {
            Some(problem) => CaseStatus::Problem(problem.kind),
            None if has_worked => CaseStatus::Ok,
            None => CaseStatus::NotMeasured,
        };
        Self { status, problem, worked: timed as f64 / f64::from(rounds) }
    }
}

fn meaning([old, new]: &[Outcome; 2]) -> Meaning {
    match (old.status, new.status) {
        (CaseStatus::Problem(before), CaseStatus::Problem(after)) if before.is_finding() && after.is_finding() => {
            // The gravest kind is the least.
            let is_graver = after < before;
            // Only wrong data is tried again in each round, so only its rate is known.
            let is_commoner = after == ProblemKind::WrongData && old.worked - new.worked > 0.5;
            if is_graver || is_commoner || (old.worked > 0.0 && new.worked == 0.0) {
                Meaning::Broken
            } else {
                Meaning::StillFaulty
            }
        }
        (_, after) if after.is_finding() => Meaning::Broken,
        (_, CaseStatus::Problem(ProblemKind::Unsupported)) if old.worked > 0.0 => Meaning::Lost,
        (before, CaseStatus::Ok) if before.is_finding() => Meaning::Fixed,
        _ => Meaning::NotCompared,
    }
}

/// Cases, each with its outcome on the old side and on the new.
pub(super) struct Statuses<'a>(BTreeMap<Case, [Outcome<'a>; 2]>);

impl<'a> Statuses<'a> {
    /// Of the wanted cases that any of the runs planned or measured.
    pub fn of(sides: [&[&'a Evidence]; 2], is_wanted: impl Fn(Case) -> bool) -> Self {
        let cases: BTreeSet<_> = sides.into_iter().flatten().flat_map(|run| run.cases()).collect();
        let wanted = cases.into_iter().filter(|&case| is_wanted(case));
        Self(wanted.map(|case| (case, sides.map(|runs| Outcome::of(runs, case)))).collect())
    }

    pub fn ok_on_old_side(&self) -> impl Iterator<Item = Case> {
        self.0.iter().filter(|(_, [old, _])| old.status == CaseStatus::Ok).map(|(&case, _)| case)
    }

    pub fn ok_on_both_sides(&self) -> BTreeSet<Case> {
        let ok = self.0.iter().filter(|(_, sides)| sides.iter().all(|side| side.status == CaseStatus::Ok));
        ok.map(|(&case, _)| case).collect()
    }

    /// Of all cases but the `skipped`.
    pub fn changes(&self, skipped: &BTreeSet<Case>) -> Vec<StatusChange> {
        let alike = self.0.iter().chunk_by(|&(case, sides)| {
            (skipped.contains(case), case.series, sides.map(|side| side.status), meaning(sides))
        });
        let listed = alike.into_iter().filter(|((is_skipped, ..), _)| !is_skipped);
        listed
            .map(|((_, series, [old, new], meaning), cases)| {
                let cases = cases.collect_vec();
                let ((first, [before, after]), (last, _)) = (cases[0], cases[cases.len() - 1]);
                let note = after.problem.or(before.problem).map(|problem| problem.note.clone());
                let span = Span { series, from_bytes: first.size, to_bytes: last.size };
                StatusChange { span, cases: cases.len(), old, new, note, meaning }
            })
            .collect()
    }
}
