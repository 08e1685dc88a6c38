//! Every series on one chart, for comparisons and histories.

use itertools::Itertools;

use super::{
    chart::{Colour, Line, Panel, Point, Style},
    words::way,
};
use crate::case::Series;

/// A panel for each job and variant, with a line for each series that `points` can draw.
pub fn panels(all: &[Series], points: impl Fn(Series) -> Vec<Point>) -> Vec<Panel> {
    let line = |&series: &Series| {
        let (colour, style) = (Colour::of(series.method), Style::of(series.flag));
        let line = Line { name: way(series), colour, style, points: points(series) };
        line.points.iter().any(|point| point.y.is_finite()).then_some(line)
    };
    let groups = all.iter().into_group_map_by(|series| (series.job, series.variant)).into_iter().sorted();
    let panels = groups.map(|((job, variant), members)| Panel {
        title: format!("{job}, {variant}"),
        lines: members.into_iter().filter_map(line).collect(),
        ..Panel::default()
    });
    panels.filter(|panel| !panel.lines.is_empty()).collect()
}
