//! Bandwidth and latency against size.

use itertools::Itertools;

use crate::{
    analysis::summary::{Summary, cases_of, measured_series},
    case::{Job, Method, Series, Variant},
    report::{
        chart::{Axis, Chart, Colour, Line, Panel, Point, Style},
        words::{flag_constant, headline},
    },
    units::Bytes,
};

/// Up to here the fixed cost shows, and a bandwidth says little.
const SMALL: Bytes = Bytes::kib(256);
const THREADED_COPY: Series = Series { method: Method::MemcpyParallel, ..Series::CONTROL };
const WAKE: Series = Series { method: Method::Wake, ..Series::CONTROL };

pub fn charts(summary: &Summary, subtitle: &str) -> Vec<Chart> {
    let curves = Curves { summary, subtitle };
    let mut all = measured_series(summary);
    all.retain(|&series| !series.is_control() && series != Series::LAUNCH);
    let mut charts = Vec::new();
    for job in all.chunk_by(|a, b| a.job == b.job) {
        let groups = job.iter().copied().into_group_map_by(|series| series.variant).into_iter().sorted();
        let (main, variations): (Vec<_>, Vec<_>) =
            groups.map(|(_, group)| group).partition(|group| has_own_chart(group[0].variant));
        charts.extend(main.iter().map(|group| curves.by_flag(group)));
        charts.extend(main.first().and_then(|group| curves.latency(group)));
        charts.extend(curves.variations(&variations));
    }
    charts.extend([curves.launch(), curves.host()]);
    charts.retain(|chart| !chart.panels.is_empty());
    charts
}

/// The other series are drawn as times.
pub fn has_bandwidth(series: Series) -> bool {
    series.at(SMALL).payload().is_some()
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

fn has_own_chart(variant: Variant) -> bool {
    variant.is_main() || variant == Variant::Scalar
}

/// The variant from which this one differs in one thing, and what its line is called.
fn reference(variant: Variant) -> Option<(Variant, &'static str)> {
    match variant {
        Variant::Plain | Variant::EndToEnd | Variant::InPlace => None,
        Variant::Fresh => Some((Variant::EndToEnd, "buffer reused")),
        Variant::Scalar => Some((Variant::InPlace, "vector loop")),
        _ if variant.options().in_place => Some((Variant::InPlace, "in-place")),
        _ => Some((Variant::Plain, "plain")),
    }
}

struct Curves<'a> {
    summary: &'a Summary,
    subtitle: &'a str,
}

impl Curves<'_> {
    /// One job and variant.
    fn by_flag(&self, group: &[Series]) -> Chart {
        let Series { job, variant, .. } = group[0];
        let y = if has_bandwidth(group[0]) { Axis::Bandwidth } else { Axis::Time };
        let panels = panels(group, |members| self.lines_with_references(members, &y));
        self.chart(format!("{job}-{variant}"), headline(job, variant), y, panels)
    }

    fn latency(&self, group: &[Series]) -> Option<Chart> {
        let Series { job, variant, .. } = group[0];
        let panels = panels(group, |members| {
            let mut lines = members.iter().map(|&series| self.line(series, &Axis::Time)).collect_vec();
            lines.iter_mut().for_each(|line| line.points.retain(|point| point.x <= SMALL.0 as f64));
            lines
        });
        let title = format!("{job}, {variant}: latency of small transfers");
        job.is_one_way().then(|| self.chart(format!("{job}-latency"), title, Axis::Time, panels))
    }

    /// The variants that change one thing, a panel for each.
    fn variations(&self, groups: &[Vec<Series>]) -> Option<Chart> {
        let job = groups.first()?[0].job;
        let panels = groups.iter().map(|group| Panel {
            title: group[0].variant.to_string(),
            lines: self.lines_with_references(group, &Axis::Bandwidth),
            ..Panel::default()
        });
        let (name, title) = match groups {
            [group] => (format!("{job}-{}", group[0].variant), headline(job, group[0].variant)),
            _ => (format!("{job}-variations"), format!("{job}: one change at a time")),
        };
        Some(Chart { separate_y: true, ..self.chart(name, title, Axis::Bandwidth, panels.collect()) })
    }

    fn launch(&self) -> Chart {
        let lines = [Series::LAUNCH, WAKE].map(|series| self.line(series, &Axis::Time)).into();
        let panel = Panel { title: "measured beside each size".into(), lines, ..Panel::default() };
        let title = "A bare kernel launch, and waking a thread".into();
        self.chart(format!("{}-{}", Job::Launch, Variant::Plain), title, Axis::Time, vec![panel])
    }

    fn host(&self) -> Chart {
        let lines = [Series::CONTROL, THREADED_COPY].map(|series| self.line(series, &Axis::Bandwidth)).into();
        let panel = Panel { title: "no driver takes part".into(), lines, ..Panel::default() };
        let name = format!("{}-{}", Job::Host, Variant::Plain);
        self.chart(name, headline(Job::Host, Variant::Plain), Axis::Bandwidth, vec![panel])
    }

    /// These series, and dashed at the same sizes: each in its [`reference`] variant, and the host's copies for scale.
    fn lines_with_references(&self, members: &[Series], y: &Axis) -> Vec<Line> {
        let lines = members.iter().map(|&series| self.line(series, y)).collect_vec();
        let other_variants = members.iter().filter_map(|&series| {
            let (variant, name) = reference(series.variant)?;
            let line = self.line(Series { variant, ..series }, y);
            Some(Line { name: format!("{}, {name}", line.name), style: Style::Dashed, ..line })
        });
        let uses_threads = members.iter().any(|series| series.method.facts().uses_threads);
        let controls = [Series::CONTROL].into_iter().chain(uses_threads.then_some(THREADED_COPY));
        let mut references = other_variants.chain(controls.map(|series| self.line(series, y))).collect_vec();
        let largest = lines.iter().flat_map(|line| &line.points).map(|point| point.x).fold(0.0, f64::max);
        references.iter_mut().for_each(|line| line.points.retain(|point| point.x <= largest));
        [lines, references].concat()
    }

    fn line(&self, series: Series, y: &Axis) -> Line {
        Line {
            name: series.method.to_string(),
            colour: Colour::of(series.method),
            style: if series.is_control() { Style::Dashed } else { Style::Solid },
            points: points(self.summary, series, y),
        }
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
        Method::ImportHost | Method::ImportDmaBuf | Method::ImportHardwareBuffer => Some("imported memory".into()),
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
