//! What the user has asked of a verdict.

use anyhow::Result;
use itertools::Itertools;

use super::{Accepted, BLIND, Percent, loss};
use crate::{
    case::{Filter, Series},
    store::Environment,
};

const DEFAULT_MARGIN: Percent = Percent(3.0);

#[derive(Clone, Debug)]
pub struct Rules {
    /// Smaller changes do not count.
    pub margin: Percent,
    /// There is no verdict unless a slowdown of this much would have shown everywhere.
    pub must_detect: Option<Percent>,
    /// The machine is judged too, so the controls explain nothing.
    pub whole_system: bool,
    /// The user knows that the hardware is the same.
    pub same_device: bool,
    pub accepted: Accepted,
    /// The cases to judge.
    pub filter: Filter,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Two stored runs. What got worse fails, and the new run must cover the old.
    #[default]
    Compare,
    /// The new side has just been measured, in the cases that the user chose. Each of its faults fails, as in a plain
    /// `run`.
    Gate,
    /// The old run is merely the previous one. What got worse in the new run's cases is reported.
    Previous,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            margin: DEFAULT_MARGIN,
            must_detect: None,
            whole_system: false,
            same_device: false,
            accepted: Accepted::default(),
            filter: Filter::default(),
            purpose: Purpose::default(),
        }
    }
}

impl Rules {
    /// Whether a change of this series counts.
    pub fn judges(&self, series: Series) -> bool {
        self.whole_system || !series.is_control()
    }

    /// The slowdown that must have shown in most series. A wider margin raises it by as much, since nothing within the
    /// margin can show.
    pub fn blind_limit(&self) -> Percent {
        let widening = self.margin.logarithm() - DEFAULT_MARGIN.logarithm();
        if widening > 0.0 { Percent::of(BLIND.logarithm() + widening) } else { BLIND }
    }

    /// Fails if an accepted pattern matches nothing in these runs.
    pub fn check_accepted<'a>(&self, runs: impl IntoIterator<Item = &'a Environment>) -> Result<()> {
        let runs = runs.into_iter().collect_vec();
        let series = runs.iter().flat_map(|run| &run.cases).map(|case| case.series).unique();
        let features = runs.iter().flat_map(|run| loss::names(&run.setup)).collect_vec();
        self.accepted.check_with_features(&series.map(|series| series.to_string()).collect_vec(), &features)
    }
}
