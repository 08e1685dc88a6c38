//! From a suite and filters to the cases to measure.

use anyhow::{Result, ensure};
use itertools::{Itertools, iproduct};

use super::{Case, Flag, Job, Method, Series, Sizes, Suite, Variant};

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
        let series = self.series();
        ensure!(
            !series.is_empty(),
            "no series matches all of these filters; `clbandwidth run --suite full --list` shows every case"
        );
        let sizes = self.sizes.clone().unwrap_or_else(|| self.suite.sizes()).0;
        let count = series.iter().chain([&Series::CONTROL]).unique().count() * sizes.len();
        ensure!(
            count <= MOST_CASES,
            "that would be {count} cases, and the limit is {MOST_CASES}: choose fewer sizes or series"
        );
        Ok(with_control(iproduct!(series, sizes).map(|(series, size)| series.at(size))))
    }

    /// Filters narrow the suite, but a value or a combination that the suite lacks is brought in.
    fn series(&self) -> Vec<Series> {
        fn passes<T: PartialEq>(filter: &[T], value: T) -> bool {
            filter.is_empty() || filter.contains(&value)
        }
        fn brings_in<T: PartialEq>(filter: &[T], suite: &[Series], series: &Series, axis: fn(&Series) -> T) -> bool {
            filter.contains(&axis(series)) && suite.iter().all(|member| axis(member) != axis(series))
        }

        let suite = self.suite.series();
        let mut matching = Suite::Full.series();
        matching.retain(|s| {
            passes(&self.jobs, s.job)
                && passes(&self.methods, s.method)
                && passes(&self.flags, s.flag)
                && passes(&self.variants, s.variant)
        });
        let wanted = |series: &Series| {
            suite.contains(series)
                || brings_in(&self.jobs, &suite, series, |s| s.job)
                || brings_in(&self.methods, &suite, series, |s| s.method)
                || brings_in(&self.flags, &suite, series, |s| s.flag)
                || brings_in(&self.variants, &suite, series, |s| s.variant)
        };
        if matching.iter().any(wanted) {
            matching.retain(wanted);
        }
        matching
    }
}

/// The cases in order, with the control at each of their sizes.
pub fn with_control(cases: impl IntoIterator<Item = Case>) -> Vec<Case> {
    cases.into_iter().flat_map(|case| [case, Series::CONTROL.at(case.size)]).sorted().dedup().collect()
}
