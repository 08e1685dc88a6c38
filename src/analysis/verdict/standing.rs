//! The cases whose speed is not judged: those that broke, were mended, or cannot be compared.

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
pub enum Standing {
    #[display("ok")]
    Ok,
    #[display("not measured")]
    NotMeasured,
    #[serde(untagged)]
    Problem(ProblemKind),
}

impl Standing {
    pub fn of<'a>(runs: &[&'a Evidence], case: Case) -> (Self, Option<&'a Problem>) {
        let outcomes = || runs.iter().filter_map(|run| run.summary.get(&case));
        let timed = outcomes().any(Result::is_ok);
        match disqualifying_problem(outcomes().filter_map(|outcome| outcome.as_ref().err()), timed) {
            Some(problem) => (Self::Problem(problem.kind), Some(problem)),
            None => (if timed { Self::Ok } else { Self::NotMeasured }, None),
        }
    }

    pub fn is_finding(self) -> bool {
        matches!(self, Self::Problem(kind) if kind.is_finding())
    }
}

/// Neighbouring sizes that fared alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lapse {
    #[serde(flatten)]
    pub span: Span,
    pub cases: usize,
    pub old: Standing,
    pub new: Standing,
    /// What went wrong at the first of them.
    pub note: Option<String>,
}

impl Lapse {
    /// Wrong data is worse than any other way not to work.
    pub fn broke(&self) -> bool {
        let wrong = Standing::Problem(ProblemKind::WrongData);
        match self.old {
            Standing::Ok => self.new.is_finding(),
            Standing::Problem(_) => self.old != wrong && self.new == wrong,
            Standing::NotMeasured => false,
        }
    }

    pub fn was_mended(&self) -> bool {
        self.old.is_finding() && self.new == Standing::Ok
    }
}

/// Every case that any of the runs planned or measured, with its standing on each side.
pub struct Standings<'a>(BTreeMap<Case, [(Standing, Option<&'a Problem>); 2]>);

impl<'a> Standings<'a> {
    pub fn of(sides: [&[&'a Evidence]; 2]) -> Self {
        let runs = sides.into_iter().flatten();
        let cases: BTreeSet<_> = runs.flat_map(|run| run.cases()).collect();
        Self(cases.into_iter().map(|case| (case, sides.map(|runs| Standing::of(runs, case)))).collect())
    }

    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.0.keys().copied()
    }

    pub fn ok_on_both_sides(&self) -> BTreeSet<Case> {
        let ok = self.0.iter().filter(|(_, sides)| sides.iter().all(|&(standing, _)| standing == Standing::Ok));
        ok.map(|(&case, _)| case).collect()
    }

    /// All cases but the `judged`.
    pub fn lapses(&self, judged: &BTreeSet<Case>) -> Vec<Lapse> {
        let alike = self.0.iter().chunk_by(|(case, [old, new])| (judged.contains(case), case.series, old.0, new.0));
        let unjudged = alike.into_iter().filter(|((is_judged, ..), _)| !is_judged);
        unjudged
            .map(|((_, series, old, new), cases)| {
                let cases = cases.collect_vec();
                let ((first, [(_, before), (_, after)]), (last, _)) = (cases[0], cases[cases.len() - 1]);
                let note = after.or(*before).map(|problem| problem.note.clone());
                let span = Span { series, from_bytes: first.size, to_bytes: last.size };
                Lapse { span, cases: cases.len(), old, new, note }
            })
            .collect()
    }
}
