//! Narrowing the cases of a stored run.

use std::iter::zip;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Case, Flag, Job, Method, Named, Selection, Series, SizeRanges, Suite, Variant};
use crate::units::Bytes;

/// An axis without values lets everything through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub jobs: Vec<Job>,
    pub methods: Vec<Method>,
    pub flags: Vec<Flag>,
    pub variants: Vec<Variant>,
    /// A range covers every size inside it.
    pub sizes: Option<SizeRanges>,
}

impl Filter {
    /// The same values, to choose the cases of a new run.
    pub fn selection(self, suite: Suite) -> Selection {
        let Self { jobs, methods, flags, variants, sizes } = self;
        Selection { suite, jobs, methods, flags, variants, sizes: sizes.map(|sizes| sizes.by_doubling()) }
    }

    /// Whether the case matches, or is a control at a size that does.
    pub fn keeps(&self, case: Case) -> bool {
        self.matches_size(case.size) && (case.series.is_control() || self.matches_series(case.series))
    }

    /// Fails if a value matches none of `cases`, since a gate would then pass without having looked.
    pub fn check(&self, cases: impl IntoIterator<Item = Case>) -> Result<()> {
        // The controls come anyway, and must not pass for a match of `none` or `plain`.
        let wants_controls = self.jobs.contains(&Job::Host) || !self.methods.is_empty();
        let matching = cases
            .into_iter()
            .filter(|case| wants_controls || !case.series.is_control())
            .filter(|case| self.matches_series(case.series) && self.matches_size(case.size))
            .collect_vec();
        for (axis, values) in self.values().into_iter().enumerate() {
            for value in values {
                let is_found = matching.iter().any(|case| axes(case.series)[axis] == value);
                ensure!(is_found, "no case of the run matches `{value}` and the other filters");
            }
        }
        for range in self.sizes.iter().flat_map(|sizes| &sizes.0) {
            ensure!(
                matching.iter().any(|case| range.contains(&case.size)),
                "no case of the run matches the size {} and the other filters",
                [range.start(), range.end()].into_iter().dedup().join(" to ")
            );
        }
        Ok(())
    }

    pub fn matches_series(&self, series: Series) -> bool {
        zip(self.values(), axes(series)).all(|(values, value)| values.is_empty() || values.contains(&value))
    }

    fn matches_size(&self, size: Bytes) -> bool {
        self.sizes.as_ref().is_none_or(|sizes| sizes.0.iter().any(|range| range.contains(&size)))
    }

    fn values(&self) -> [Vec<&'static str>; 4] {
        [names(&self.jobs), names(&self.methods), names(&self.flags), names(&self.variants)]
    }
}

fn axes(series: Series) -> [&'static str; 4] {
    [series.job.name(), series.method.name(), series.flag.name(), series.variant.name()]
}

fn names(values: &[impl Named]) -> Vec<&'static str> {
    values.iter().map(|value| value.name()).collect()
}
