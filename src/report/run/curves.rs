//! Bandwidth against size.

use itertools::Itertools;

use crate::{
    analysis::summary::Summary,
    case::Series,
    report::chart::{Axis, Chart, Colour, Line, Panel, Point},
};

pub fn charts(summary: &Summary, subtitle: &str) -> Vec<Chart> {
    let all = summary.keys().map(|case| case.series).dedup().collect_vec();
    let groups = all.iter().map(|series| (series.job, series.variant)).sorted().dedup();
    groups
        .map(|(job, variant)| {
            let members = || all.iter().filter(|series| (series.job, series.variant) == (job, variant));
            let panels = members().map(|series| series.flag).sorted().dedup().map(|flag| {
                let shown = members().filter(|series| series.flag == flag).chain([&Series::CONTROL]).unique();
                let lines = shown.map(|&series| Line {
                    name: series.method.to_string(),
                    colour: Colour::of(series.method),
                    dashed: series == Series::CONTROL,
                    points: points(summary, series, &Axis::Bandwidth),
                });
                Panel { title: flag.to_string(), lines: lines.collect(), ..Panel::default() }
            });
            Chart {
                name: format!("{job}-{variant}"),
                title: format!("{job}, {variant}"),
                subtitle: subtitle.into(),
                x: Axis::Size,
                y: Axis::Bandwidth,
                separate_y: false,
                panels: panels.collect(),
            }
        })
        .collect()
}

/// A series against size, as times or else as bandwidths, with a gap where a case failed.
pub fn points(summary: &Summary, series: Series, y: &Axis) -> Vec<Point> {
    let cases = summary.iter().filter(|(case, _)| case.series == series);
    cases
        .map(|(&case, result)| {
            let figure = result.as_ref().ok();
            let value = figure.and_then(|figure| match y {
                Axis::Time => Some((figure.seconds.0, figure.interval.map(|(low, high)| (low.0, high.0)))),
                _ => Some((
                    figure.bandwidth(case)?.0,
                    figure.bandwidth_interval(case).map(|(low, high)| (low.0, high.0)),
                )),
            });
            let (y, band) = value.unwrap_or((f64::NAN, None));
            Point { x: case.size.0 as f64, y, band }
        })
        .collect()
}
