//! From a suite and filters to the cases to measure.

use std::iter::zip;

use anyhow::{Context, Result, ensure};
use itertools::{Itertools, iproduct};
use strum::VariantArray;

use super::{Case, Flag, Job, Method, Named, Series, Sizes, Suite, Variant};
use crate::setup::Device;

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
        let count = series.iter().chain(&Series::CONTROLS).unique().count() * sizes.len();
        ensure!(
            count <= MOST_CASES,
            "that would be {count} cases, and the limit is {MOST_CASES}: choose fewer sizes or series"
        );
        let is_wanted = |Case { series, size }: &Case| {
            self.variants.contains(&series.variant)
                || series.variant.largest_default_size().is_none_or(|largest| *size <= largest)
        };
        Ok(with_control(iproduct!(series, sizes).map(|(series, size)| series.at(size)).filter(is_wanted)))
    }

    /// Whether a case belongs in a run on this device. What it lacks is left out, unless the full suite or the
    /// method was asked for: then the run records why it is missing.
    pub fn suits(&self, case: Case, device: &Device) -> bool {
        let method = case.series.method;
        self.suite == Suite::Full
            || self.methods.contains(&method)
            || !Suite::Standard.has(method)
            || method.facts().needs.is_none_or(|feature| feature.is_in(device))
    }

    /// Filters narrow the suite. A value that this leaves out is brought in, from the smallest suite that has it.
    fn series(&self) -> Result<Vec<Series>> {
        let filters = [names(&self.jobs), names(&self.methods), names(&self.flags), names(&self.variants)];
        let values =
            |series: &Series| [series.job.name(), series.method.name(), series.flag.name(), series.variant.name()];
        // The controls come anyway, and must not pass for a match.
        let wants_control = self.jobs.contains(&Job::Host)
            || Series::CONTROLS.iter().any(|control| self.methods.contains(&control.method));
        let matching = |suite: Suite| {
            let passes = |series: &Series| {
                zip(&filters, values(series)).all(|(filter, value)| filter.is_empty() || filter.contains(&value))
            };
            suite
                .series()
                .into_iter()
                .filter(|&series| wants_control || !series.is_control())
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

/// The cases in order, with the controls at each of their sizes.
pub fn with_control(cases: impl IntoIterator<Item = Case>) -> Vec<Case> {
    let with_its_controls =
        |case: Case| Series::CONTROLS.map(|control| control.at(case.size)).into_iter().chain([case]);
    cases.into_iter().flat_map(with_its_controls).sorted().dedup().collect()
}
