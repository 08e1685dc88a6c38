//! Every series on one chart, for comparisons and histories.

use itertools::Itertools;

use super::{
    chart::{Colour, Line, Panel, Point},
    words::way,
};
use crate::case::Series;

/// A panel for each job and variant, with a line for each series that `points` can draw.
pub fn panels(all: &[Series], points: impl Fn(Series) -> Vec<Point>) -> Vec<Panel> {
    let ways = all.iter().map(|series| (series.method, series.flag)).sorted().dedup().collect_vec();
    let line = |series: &Series| {
        let place = ways.partition_point(|&way| way < (series.method, series.flag));
        let name = way(*series);
        let line = Line {
            name,
            colour: Colour::nth(place),
            dashed: (0..place).any(|earlier| Colour::nth(earlier) == Colour::nth(place)),
            points: points(*series),
        };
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
