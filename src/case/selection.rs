//! From a suite and filters to the cases to measure.

use std::iter::zip;

use anyhow::{Context, Result, ensure};
use itertools::{Itertools, iproduct};
use strum::VariantArray;

use super::{Case, Flag, Job, Method, Named, Series, Sizes, Suite, Variant};

pub const MOST_CASES: usize = 20_000;

/// An empty filter lets everything through.
#[derive(Clone, Debug)]
pub struct Selection {
    pub suite: Suite,
    pub jobs: Vec<Job>,
    pub methods: Vec<Method>,
    pub flags: Vec<Flag>,
    pub variants: Vec<Variant>,
    pub sizes: Option<Sizes>,
}

impl Selection {
    pub fn cases(&self) -> Result<Vec<Case>> {
        let series = self.series()?;
        let sizes = self.sizes.clone().unwrap_or_else(|| self.suite.sizes()).0;
        let count = series.iter().chain([&Series::CONTROL]).unique().count() * sizes.len();
        ensure!(
            count <= MOST_CASES,
            "that would be {count} cases, and the limit is {MOST_CASES}: choose fewer sizes or series"
        );
        Ok(with_control(iproduct!(series, sizes).map(|(series, size)| series.at(size))))
    }

    /// Filters narrow the suite. A value that this leaves out is brought in, from the smallest suite that has it.
    fn series(&self) -> Result<Vec<Series>> {
        let filters = [names(&self.jobs), names(&self.methods), names(&self.flags), names(&self.variants)];
        let values =
            |series: &Series| [series.job.name(), series.method.name(), series.flag.name(), series.variant.name()];
        // The control comes anyway, and must not pass for a match.
        let wants_control = self.jobs.contains(&Job::Host) || self.methods.contains(&Method::Memcpy);
        let matching = |suite: Suite| {
            let passes = |series: &Series| {
                zip(&filters, values(series)).all(|(filter, value)| filter.is_empty() || filter.contains(&value))
            };
            suite
                .series()
                .into_iter()
                .filter(|&series| wants_control || series != Series::CONTROL)
                .filter(passes)
                .collect_vec()
        };

        let mut chosen = matching(self.suite);
        for (axis, filter) in filters.iter().enumerate() {
            for &value in filter {
                let having = |&suite: &Suite| {
                    Some(matching(suite).into_iter().filter(|series| values(series)[axis] == value).collect_vec())
                        .filter(|found| !found.is_empty())
                };
                let found = Suite::VARIANTS.iter().filter(|&&suite| suite >= self.suite).find_map(having);
                chosen.extend(found.with_context(|| {
                    format!("no series matches `{value}` and the other filters; `clbandwidth run --suite full --list` shows every case")
                })?);
            }
        }
        Ok(chosen.into_iter().unique().collect())
    }
}

fn names(filter: &[impl Named]) -> Vec<&'static str> {
    filter.iter().map(|value| value.name()).collect()
}

/// The cases in order, with the control at each of their sizes.
pub fn with_control(cases: impl IntoIterator<Item = Case>) -> Vec<Case> {
    cases.into_iter().flat_map(|case| [case, Series::CONTROL.at(case.size)]).sorted().dedup().collect()
}
