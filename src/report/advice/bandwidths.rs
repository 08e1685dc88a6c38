//! A run's bandwidths in a table that fits on a screen.

use itertools::Itertools;

use super::section::{Row, Section};
use crate::{
    analysis::summary::{Summary, figures_of, measured_series},
    case::{Series, Variant},
    report::words::spread_over,
};

/// Up to this many series are all shown.
const MOST_ROWS: usize = 24;
const COLUMNS: usize = 5;

pub fn bandwidths(summary: &Summary) -> Option<Section> {
    let all = measured_series(summary);
    let shown = if all.len() > MOST_ROWS { representatives(summary, &all) } else { all.clone() };
    let sizes = shown.iter().flat_map(|&series| figures_of(summary, series)).map(|(size, _)| size);
    let sizes = spread_over(&sizes.sorted().dedup().collect_vec(), COLUMNS);
    let rows = shown.iter().map(|series| {
        let cells = sizes.iter().map(|&size| series.at(size)).map(|case| match summary.get(&case) {
            Some(Ok(figure)) => figure.bandwidth(case).map_or(figure.seconds.to_string(), |rate| rate.to_string()),
            _ => "-".into(),
        });
        Row::new([series.to_string()].into_iter().chain(cells))
    });
    let title = if shown.len() < all.len() { "GB/s, each method with its best flag" } else { "GB/s" };
    let header = [String::new()].into_iter().chain(sizes.iter().map(|size| size.to_string())).collect_vec();
    Section::table(title, &header, rows)
}

/// For each job and method, and again for pinned memory: the barest variant, with the flag that is fastest at the
/// largest size.
fn representatives(summary: &Summary, all: &[Series]) -> Vec<Series> {
    let groups = all.iter().copied().into_group_map_by(|s| (s.job, s.method, s.variant == Variant::Pinned));
    let rank = |&series: &Series| {
        let largest = figures_of(summary, series).next_back();
        (
            series.variant,
            largest.map(|(size, figure)| (std::cmp::Reverse(size), std::time::Duration::from(figure.seconds))),
        )
    };
    groups.into_iter().sorted().filter_map(|(_, members)| members.into_iter().min_by_key(rank)).collect()
}
