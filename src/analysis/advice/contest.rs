//! All that was measured to do one job in one situation.

use std::{cell::OnceCell, ops::Range};

use itertools::Itertools;

use super::{
    choice::Choice,
    lead::{Path, leads},
    ordinary_loop::{self, OrdinaryLoop, SlowLoop},
    ratio::Ratio,
    rivals::{candidates, complexity, does_the_work_of},
};
use crate::{
    analysis::summary::{Figure, Summary, figure, figures_of},
    case::{Case, Flag, Job, Method, Series, Variant},
    units::Bytes,
};

#[derive(Clone, Debug)]
pub struct Contest<'a> {
    pub job: Job,
    pub variant: Variant,
    /// Simplest first.
    pub rivals: Vec<Series>,
    /// Those at which some rival has a figure. Never empty.
    pub sizes: Vec<Bytes>,
    /// The ways that are left out, because an ordinary loop over their memory is slow.
    pub slow_loops: Vec<SlowLoop>,
    pub(super) summary: &'a Summary,
    pub(super) choices: OnceCell<Vec<Choice>>,
}

impl<'a> Contest<'a> {
    pub fn all(summary: &'a Summary) -> Vec<Self> {
        let candidates = candidates(summary);
        let questions = candidates.iter().map(|series| (series.job, series.variant)).sorted().dedup();
        questions.filter_map(|(job, variant)| Self::new(summary, &candidates, job, variant)).collect()
    }

    fn new(summary: &'a Summary, candidates: &[Series], job: Job, variant: Variant) -> Option<Self> {
        let entrants = candidates.iter().filter(|&&series| series.job == job && does_the_work_of(series, variant));
        let (mut rivals, mut slow_loops) = (Vec::new(), Vec::new());
        for series in entrants.copied().sorted_by_key(|&series| complexity(series)) {
            match (variant == Variant::InPlace).then(|| ordinary_loop::judge(summary, series)) {
                Some(OrdinaryLoop::Slow(slow)) => slow_loops.push(slow),
                _ => rivals.push(series),
            }
        }
        let sizes = rivals.iter().flat_map(|&series| figures_of(summary, series)).map(|(size, _)| size);
        let sizes = sizes.sorted().dedup().collect_vec();
        (!sizes.is_empty()).then(|| Self { job, variant, rivals, sizes, slow_loops, summary, choices: OnceCell::new() })
    }

    /// Whether its clock covers all that a program pays for. A cheap hand-over can leave a kernel to pay.
    pub fn includes_full_kernel(&self) -> bool {
        matches!(self.variant, Variant::EndToEnd | Variant::InPlace)
    }

    /// The plain calls that gains are quoted against.
    pub fn baseline(&self) -> Series {
        let method =
            if matches!(self.job, Job::OnDevice | Job::CrossDevice) { Method::Copy } else { Method::ReadWrite };
        Series::new(self.job, method, Flag::None, self.variant)
    }

    /// `None` if it was not measured, or gave wrong data anywhere: the speed of a broken series means nothing.
    pub(super) fn working_baseline(&self) -> Option<Series> {
        Some(self.baseline()).filter(|baseline| self.rivals.contains(baseline))
    }

    pub fn figure(&self, case: Case) -> Option<&'a Figure> {
        figure(self.summary, case)
    }

    pub fn speedup(&self, case: Case) -> Option<f64> {
        Some(Ratio::of([(self.figure(self.working_baseline()?.at(case.size))?, self.figure(case)?)])?.estimate)
    }

    /// Each rival in turn, simplest first, takes the sizes at which it is shown to beat the best so far.
    pub(super) fn best_of(&self, admitted: impl Fn(&Series) -> bool) -> Path<'a> {
        let all = 0..self.sizes.len();
        self.rivals.iter().copied().filter(admitted).fold(vec![None; all.len()], |holder, series| {
            let challenger = self.path(series, all.clone());
            let leads = leads(&challenger, &holder);
            all.clone().map(|at| if leads[at] { challenger[at] } else { holder[at].or(challenger[at]) }).collect()
        })
    }

    /// `range` holds indices of `sizes`.
    pub(super) fn path(&self, series: Series, range: Range<usize>) -> Path<'a> {
        self.sizes[range].iter().map(|&size| Some((series, self.figure(series.at(size))?))).collect()
    }
}
