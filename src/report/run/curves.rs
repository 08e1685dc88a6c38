//! Bandwidth and latency against size.

use itertools::Itertools;

use crate::{
    analysis::summary::{Summary, cases_of, measured_series},
    case::{Method, Series, Variant},
    report::{
        chart::{Axis, Chart, Colour, Line, Panel, Point},
        words::{flag_constant, headline},
    },
    units::Bytes,
};

/// Up to here the fixed cost shows, and a bandwidth says little.
const SMALL: Bytes = Bytes::kib(256);

pub fn charts(summary: &Summary, subtitle: &str) -> Vec<Chart> {
    let curves = Curves { summary, subtitle };
    let mut all = measured_series(summary);
    if all.len() > 1 {
        all.retain(|&series| series != Series::CONTROL);
    }
    let mut charts = Vec::new();
    for job in all.chunk_by(|a, b| a.job == b.job) {
        let groups = job.iter().copied().into_group_map_by(|series| series.variant).into_iter().sorted();
        let (main, variations): (Vec<_>, Vec<_>) = groups.map(|(_, group)| group).partition(|g| g[0].variant.is_main());
        charts.extend(main.iter().map(|group| curves.by_flag(group)));
        charts.extend(main.first().and_then(|group| curves.latency(group)));
        charts.extend(curves.variations(&variations));
    }
    charts
}

/// A series against size, as times or else as bandwidths, with a gap where a case failed.
pub fn points(summary: &Summary, series: Series, y: &Axis) -> Vec<Point> {
    let points = cases_of(summary, series).map(|(&case, result)| {
        let value = result.as_ref().ok().and_then(|figure| match y {
            Axis::Time => Some((figure.seconds.0, figure.interval.map(|(low, high)| (low.0, high.0)))),
            _ => Some((figure.bandwidth(case)?.0, figure.bandwidth_interval(case).map(|(low, high)| (low.0, high.0)))),
        });
        let (y, band) = value.unwrap_or((f64::NAN, None));
        // The interval of two rounds is so wide that it would only cover the plot.
        let band = band.filter(|_| result.as_ref().is_ok_and(|figure| figure.rounds.len() > 2));
        Point { x: case.size.0 as f64, y, band }
    });
    points.collect()
}

struct Curves<'a> {
    summary: &'a Summary,
    subtitle: &'a str,
}

impl Curves<'_> {
    /// One job and variant, with `memcpy` for scale.
    fn by_flag(&self, group: &[Series]) -> Chart {
        let Series { job, variant, .. } = group[0];
        let y = Axis::of(job);
        let panels = panels(group, |members| {
            let lines = members.iter().chain([&Series::CONTROL]).unique().map(|&series| self.line(series, &y));
            let fresh = members.iter().filter(|series| series.variant == Variant::Fresh);
            lines.chain(fresh.map(|&series| self.twin(series, Variant::EndToEnd, "buffer reused"))).collect()
        });
        self.chart(format!("{job}-{variant}"), headline(job, variant), y, panels)
    }

    fn latency(&self, group: &[Series]) -> Option<Chart> {
        let Series { job, variant, .. } = group[0];
        let small = |&series: &Series| {
            let mut line = self.line(series, &Axis::Time);
            line.points.retain(|point| point.x <= SMALL.0 as f64);
            line
        };
        let panels = panels(group, |members| members.iter().map(small).collect());
        let title = format!("{job}, {variant}: latency of small transfers");
        let chart = self.chart(format!("{job}-latency"), title, Axis::Time, panels);
        (job.is_one_way() && !chart.panels.is_empty()).then_some(chart)
    }

    /// The variants that change one thing in `plain`, a panel for each, with `plain` dashed beside them.
    fn variations(&self, groups: &[Vec<Series>]) -> Option<Chart> {
        let job = groups.first()?[0].job;
        let panels = groups.iter().map(|group| {
            let lines =
                group.iter().flat_map(|&s| [self.line(s, &Axis::Bandwidth), self.twin(s, Variant::Plain, "plain")]);
            let lines = lines.chain([self.line(Series::CONTROL, &Axis::Bandwidth)]);
            Panel { title: group[0].variant.to_string(), lines: lines.collect(), ..Panel::default() }
        });
        let (name, title) = match groups {
            [group] => (format!("{job}-{}", group[0].variant), headline(job, group[0].variant)),
            _ => (format!("{job}-variations"), format!("{job}: one change at a time, against plain")),
        };
        Some(Chart { separate_y: true, ..self.chart(name, title, Axis::Bandwidth, panels.collect()) })
    }

    fn line(&self, series: Series, y: &Axis) -> Line {
        let (name, colour) = (series.method.to_string(), Colour::of(series.method));
        Line { name, colour, dashed: series == Series::CONTROL, points: points(self.summary, series, y) }
    }

    /// The same method and flag in another variant, dashed.
    fn twin(&self, series: Series, variant: Variant, name: &str) -> Line {
        let line = self.line(Series { variant, ..series }, &Axis::Bandwidth);
        Line { name: format!("{}, {name}", line.name), dashed: true, ..line }
    }

    fn chart(&self, name: String, title: String, y: Axis, mut panels: Vec<Panel>) -> Chart {
        for panel in &mut panels {
            panel.lines.retain(|line| line.points.iter().any(|point| point.y.is_finite()));
        }
        panels.retain(|panel| !panel.lines.is_empty());
        Chart { name, title, subtitle: self.subtitle.into(), x: Axis::Size, y, separate_y: false, panels }
    }
}

/// A panel for each flag. What is no plain buffer gets panels of its own, so that none is crowded.
fn panels(group: &[Series], lines: impl Fn(&[Series]) -> Vec<Line>) -> Vec<Panel> {
    let kind = |series: &Series| match series.method {
        Method::SvmCoarse | Method::SvmFine => Some("shared virtual memory".into()),
        Method::ImportHost | Method::ImportDmaBuf => Some("imported memory".into()),
        Method::Rect | Method::ImageReadWrite | Method::ImageMap | Method::ImageCopy => {
            Some(format!("2D, {}", flag_constant(series.flag)))
        }
        _ => None,
    };
    let members = group.iter().copied().into_group_map_by(|series| (kind(series).is_some(), series.flag, kind(series)));
    let panels = members.into_iter().sorted().map(|((_, flag, kind), members)| Panel {
        title: kind.unwrap_or(flag_constant(flag)),
        lines: lines(&members),
        ..Panel::default()
    });
    panels.collect()
}
