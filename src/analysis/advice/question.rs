//! What the user asked about, and which contests answer it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::contest::Contest;
use crate::{
    case::{Job, Variant},
    units::Bytes,
};

/// An empty filter lets everything through.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub jobs: Vec<Job>,
    pub variants: Vec<Variant>,
    /// A job that is not here is answered for every size.
    pub sizes: BTreeMap<Job, Bytes>,
}

impl Question {
    pub fn covers(&self, job: Job, variant: Variant) -> bool {
        self.covers_job(job) && (self.variants.is_empty() || self.variants.contains(&variant))
    }

    pub fn covers_job(&self, job: Job) -> bool {
        self.jobs.is_empty() || self.jobs.contains(&job)
    }

    /// Unless variants were named, those that include a full kernel answer for their job. Other jobs are left out
    /// unless named.
    pub fn select<'a>(&self, all: &[Contest<'a>]) -> Vec<Contest<'a>> {
        let covered = all.iter().filter(|contest| self.covers(contest.job, contest.variant)).collect_vec();
        let has_a_better = |contest: &Contest| {
            let replaces = |other: &Contest| self.jobs.is_empty() || other.job == contest.job;
            !contest.includes_full_kernel()
                && covered.iter().any(|other| other.includes_full_kernel() && replaces(other))
        };
        let selected = covered.iter().filter(|contest| !self.variants.is_empty() || !has_a_better(contest));
        selected.copied().cloned().collect()
    }
}
