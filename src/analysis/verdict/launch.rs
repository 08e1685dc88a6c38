//! A slower kernel launch adds the same time to many series, which shows at their small sizes.

use itertools::Itertools;
use statrs::statistics::Statistics;

use super::{Change, Evidence, Measure, Percent, Span, WINDOW};
use crate::{analysis::summary::figures_of, case::Series};

/// No series waits for more commands than a map, an unmap, a copy and a kernel.
const MOST_COMMANDS: f64 = 4.0;
/// Fewer are listed one by one.
const FEWEST_EXPLAINED: usize = 3;

/// Marks the slowdowns that are no larger than the launch's own added time can make them.
pub fn mark_explained(slower: &mut [Change], old: &[&Evidence]) {
    let is_time = |change: &Change| change.measure == Measure::Time;
    let of_launch = slower.iter().filter(|change| is_time(change) && change.span.series == Series::LAUNCH);
    let added = of_launch.map(|launch| old_times(old, launch.span).geometric_mean() * launch.percent.0 / 100.0);
    let Some(added) = added.reduce(f64::max) else { return };

    let most_slowdown =
        |times: &[f64]| Percent::of(times.iter().map(|time| (MOST_COMMANDS * added / time).ln_1p()).mean());
    let is_explained = |change: &&mut Change| {
        let times = old_times(old, change.span);
        // A fixed time matters least at the largest sizes, so a slowdown with another cause shows there.
        let largest = &times[times.len().saturating_sub(WINDOW)..];
        change.percent_low <= most_slowdown(&times) && change.percent_low_at_end <= most_slowdown(largest)
    };
    let others = slower.iter_mut().filter(|change| is_time(change) && change.span.series != Series::LAUNCH);
    let explained = others.filter(is_explained).collect_vec();
    if explained.iter().map(|change| change.span.series).unique().count() >= FEWEST_EXPLAINED {
        explained.into_iter().for_each(|change| change.explained_by_launch = true);
    }
}

/// In seconds, by size, from the last old run that has them.
fn old_times(old: &[&Evidence], span: Span) -> Vec<f64> {
    let mut times = old.iter().rev().map(|run| {
        let inside = figures_of(&run.summary, span.series).filter(|(size, _)| span.sizes().contains(size));
        inside.map(|(_, figure)| figure.seconds.0).collect_vec()
    });
    times.find(|times| !times.is_empty()).unwrap_or_default()
}
