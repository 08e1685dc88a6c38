//! Which cases are not worth another worker or another wait.

use std::collections::{BTreeMap, BTreeSet};

use crate::case::{Case, Problem, ProblemKind};

/// Hangs at this many sizes give up the sizes of a series that have never worked.
const MOST_HANGS: usize = 2;

/// Whether it costs the worker. A driver that has returned an error may go on doing so, for cases that are not to blame.
pub fn is_fatal(kind: ProblemKind) -> bool {
    matches!(kind, ProblemKind::Crashed | ProblemKind::Timeout | ProblemKind::Failed)
}

#[derive(Default)]
pub struct Health {
    worked: BTreeSet<Case>,
    /// These have no figure whatever later rounds would give.
    fatal: BTreeMap<Case, ProblemKind>,
}

impl Health {
    pub fn note<T>(&mut self, case: Case, outcome: &Result<T, Problem>) {
        match outcome.as_ref().map_err(|problem| problem.kind) {
            Ok(_) => drop(self.worked.insert(case)),
            Err(kind) if is_fatal(kind) => drop(self.fatal.insert(case, kind)),
            Err(_) => {}
        }
    }

    /// What to record instead of trying the case.
    pub fn objection(&self, case: Case) -> Option<Problem> {
        if let Some(kind) = self.fatal.get(&case) {
            return Some(kind.because("not tried again"));
        }
        let hangs =
            self.fatal.iter().filter(|&(hung, &kind)| hung.series == case.series && kind == ProblemKind::Timeout);
        (!self.worked.contains(&case) && hangs.count() >= MOST_HANGS)
            .then(|| ProblemKind::Timeout.because("not tried, since this series keeps hanging"))
    }
}
