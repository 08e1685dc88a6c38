//! Old against new: the curves of the series that changed, and the ratio of all.

use itertools::Itertools;

use crate::{
    analysis::verdict::{Change, Comparison, speed},
    case::{Case, Job, Series, Suite},
    report::{
        chart::{Axis, Chart, Colour, Line, Panel, Point},
        overview,
        run::points,
    },
};

const FEWEST_CURVES: usize = 3;
const MOST_CURVES: usize = 9;

pub fn charts(comparison: &Comparison, subtitle: &str) -> Vec<Chart> {
    let cases = comparison.new.iter().flat_map(|run| run.summary.keys().copied()).sorted().dedup().collect_vec();
    let all = cases.iter().map(|case| case.series).dedup().collect_vec();
    let chart = |name: &str, title: &str, y: Axis, panels| Chart {
        name: name.into(),
        title: title.into(),
        subtitle: subtitle.into(),
        x: Axis::Size,
        separate_y: !matches!(y, Axis::Ratio(_)),
        y,
        panels,
    };
    let curves = |name, title, y: Axis, series: Vec<Series>| {
        let panels = series.into_iter().map(|series| panel(comparison, series, &y)).collect();
        chart(name, title, y, panels)
    };
    let ratios = overview::panels(&all, |series| {
        let point = |&case: &Case| {
            let y = speed(comparison.old, comparison.new, case).unwrap_or(f64::NAN);
            Point { x: case.size.0 as f64, y, band: None }
        };
        cases.iter().filter(|case| case.series == series).map(point).collect()
    });
    let (latencies, transfers) = featured(comparison, &all).into_iter().partition(|series| series.job == Job::MapCall);
    let charts = [
        curves("bandwidth", "Bandwidth", Axis::Bandwidth, transfers),
        curves("latency", "Latency", Axis::Time, latencies),
        chart("ratio", "Every series: above 1, the new driver is faster", Axis::Ratio("new/old speed".into()), ratios),
    ];
    charts.into_iter().filter(|chart| !chart.panels.is_empty()).collect()
}

fn changes<'a>(comparison: &'a Comparison) -> impl Iterator<Item = &'a Change> {
    comparison.slower.iter().chain(&comparison.faster).chain(&comparison.host)
}

/// The series that changed, worst first. If those are few, the ones that matter to most people fill up.
fn featured(comparison: &Comparison, all: &[Series]) -> Vec<Series> {
    let changed = changes(comparison).map(|change| change.span.series).unique().collect_vec();
    let count = changed.len().clamp(FEWEST_CURVES, MOST_CURVES);
    let usual = Suite::Quick.series().into_iter().filter(|series| all.contains(series));
    changed.into_iter().chain(usual).chain(all.iter().copied()).unique().take(count).collect()
}

fn panel(comparison: &Comparison, series: Series, y: &Axis) -> Panel {
    let sides = [("new", comparison.new, Colour::VERMILION, false), ("old", comparison.old, Colour::BLUE, true)];
    let lines = sides.into_iter().rev().flat_map(|(name, runs, colour, dashed)| {
        runs.iter().map(move |run| Line { name: name.into(), colour, dashed, points: points(&run.summary, series, y) })
    });
    // Wide enough to be seen around a single size.
    let spans = changes(comparison).map(|change| change.span).filter(|span| span.series == series);
    let spans = spans.map(|span| (span.from_bytes.0 as f64 / 1.2, span.to_bytes.0 as f64 * 1.2));
    Panel { title: series.to_string(), lines: lines.collect(), spans: spans.collect(), ..Panel::default() }
}
