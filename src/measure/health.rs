//! Which cases are not worth another worker or another wait.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    case::{Case, Problem, ProblemKind},
    units::Bytes,
};

/// Hangs at this many sizes give up the sizes of a series that have never worked.
const MOST_HANGS: usize = 2;
/// Above this, a time-out may be mere slowness, which says nothing about smaller sizes.
const QUICK_ANYWHERE: Bytes = Bytes::mib(32);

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
    pub fn reason_to_skip(&self, case: Case) -> Option<Problem> {
        if let Some(kind) = self.fatal.get(&case) {
            return Some(kind.because("not tried again"));
        }
        let relevant = case.series.at(Bytes(0))..=case.series.at(case.size.max(QUICK_ANYWHERE));
        let hangs = self.fatal.range(relevant).filter(|&(_, &kind)| kind == ProblemKind::Timeout);
        (!self.worked.contains(&case) && hangs.count() >= MOST_HANGS)
            .then(|| ProblemKind::Timeout.because("not tried, since this series keeps hanging"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Series;

    #[test]
    fn time_outs_at_large_sizes_give_up_only_larger_ones() {
        let at = |mib| Series::CONTROL.at(Bytes::mib(mib));
        let mut health = Health::default();
        for mib in [512, 1024] {
            health.note(at(mib), &Err::<(), _>(ProblemKind::Timeout.because("")));
        }
        assert_eq!([1, 256, 2048].map(|mib| health.reason_to_skip(at(mib)).is_some()), [false, false, true]);
    }
}
