//! Old against new: the curves of the series that changed, and the ratio of all.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{
    analysis::verdict::{Change, Comparison, speed},
    case::{Case, ProblemKind, Series, Suite},
    report::{
        chart::{Axis, Chart, Colour, Line, Panel, Point, Style},
        overview,
        run::{has_bandwidth, points},
    },
};

const FEWEST_CURVES: usize = 3;
const MOST_CURVES: usize = 9;

pub fn charts(comparison: &Comparison, subtitle: &str) -> Vec<Chart> {
    let cases = comparison.new.iter().flat_map(|run| run.summary.keys().copied());
    let cases = cases.filter(|&case| comparison.rules.filter.keeps(case)).sorted().dedup().collect_vec();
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
    let ratios = overview::panels(&without_wrong_data(comparison, &all), |series| {
        let point = |&case: &Case| {
            let y = speed(comparison.old, comparison.new, case).unwrap_or(f64::NAN);
            Point::at(case.size.0 as f64, y)
        };
        cases.iter().filter(|case| case.series == series).map(point).collect()
    });
    let (transfers, latencies) = featured(comparison, &all).into_iter().partition(|&series| has_bandwidth(series));
    let charts = [
        curves("bandwidth", "Bandwidth", Axis::Bandwidth, transfers),
        curves("latency", "Latency", Axis::Time, latencies),
        chart("ratio", "Every series: above 1, the new driver is faster", Axis::Ratio("new/old speed".into()), ratios),
    ];
    charts.into_iter().filter(|chart| !chart.panels.is_empty()).collect()
}

/// A series that gave wrong data at any size gets no ratio: it may be fast because it leaves work undone.
fn without_wrong_data(comparison: &Comparison, all: &[Series]) -> Vec<Series> {
    let outcomes = comparison.old.iter().chain(comparison.new).flat_map(|run| &run.summary);
    let wrong =
        outcomes.filter(|(_, outcome)| matches!(outcome, Err(problem) if problem.kind == ProblemKind::WrongData));
    let wrong: BTreeSet<_> = wrong.map(|(case, _)| case.series).collect();
    all.iter().copied().filter(|series| !wrong.contains(series)).collect()
}

fn changes<'a>(comparison: &'a Comparison) -> impl Iterator<Item = &'a Change> {
    comparison.slower.iter().chain(&comparison.accepted).chain(&comparison.faster).chain(&comparison.host)
}

/// The series that changed, worst first. If those are few, the ones that matter to most people fill up.
fn featured(comparison: &Comparison, all: &[Series]) -> Vec<Series> {
    let changed = changes(comparison).map(|change| change.span.series).unique().collect_vec();
    let count = changed.len().clamp(FEWEST_CURVES, MOST_CURVES);
    let usual = Suite::Quick.series().into_iter().filter(|series| all.contains(series));
    changed.into_iter().chain(usual).chain(all.iter().copied()).unique().take(count).collect()
}

fn panel(comparison: &Comparison, series: Series, y: &Axis) -> Panel {
    let sides = [
        (format!("new: {}", series.method), comparison.new, Colour::of(series.method), Style::Solid),
        ("old".into(), comparison.old, Colour::GREY, Style::Dashed),
    ];
    let lines = sides.into_iter().flat_map(|(name, runs, colour, style)| {
        runs.iter().map(move |run| Line { name: name.clone(), colour, style, points: points(&run.summary, series, y) })
    });
    // Wide enough to be seen around a single size.
    let spans = changes(comparison).map(|change| change.span).filter(|span| span.series == series);
    let spans = spans.map(|span| (span.from_bytes.0 as f64 / 1.3, span.to_bytes.0 as f64 * 1.3));
    Panel { title: series.to_string(), lines: lines.collect(), spans: spans.collect(), ..Panel::default() }
}
