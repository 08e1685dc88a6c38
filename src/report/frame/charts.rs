//! The finalists' latencies, by percentile and over time.

use itertools::Itertools;

use super::words;
use crate::{
    analysis::frame::{Answer, Figures, percentile},
    case::frame::{Frame, Spell},
    report::chart::{Axis, Chart, Colour, Line, Mark, Panel, Point, Style},
};

/// For the finalists. Vermilion is kept for late frames.
const COLOURS: [Colour; 4] = [Colour::BLUE, Colour::GREEN, Colour::PINK, Colour::ORANGE];
/// In a design's timeline. Beyond it, neighbouring frames of a spell are shown by their slowest.
const MOST_POINTS: usize = 1000;

pub fn all(answer: &Answer, subtitle: &str) -> Vec<Chart> {
    let chart = |name: &str, title: &str, x, panels| Chart {
        name: name.into(),
        title: title.into(),
        subtitle: subtitle.into(),
        x,
        y: Axis::Time,
        separate_y: false,
        panels,
    };
    let designs = || answer.designs.iter().zip(COLOURS.into_iter().cycle());
    let budget = answer.workload.budget;
    let levels = || vec![Mark { at: budget.0, label: format!("budget, {budget}") }];
    let curves = designs().map(|(figures, colour)| by_percentile(figures, colour)).collect();
    let curves = Panel { title: words::workload(answer.workload), lines: curves, levels: levels(), ..Panel::default() };
    let timelines = designs().map(|(figures, colour)| Panel { levels: levels(), ..timeline(figures, colour) });
    let charts = [
        chart("latency", "Latency by percentile", Axis::Percentile, vec![curves]),
        chart("timeline", "Each frame's latency, by when it was due", Axis::Duration, timelines.collect()),
    ];
    charts.into_iter().filter(|_| !answer.designs.is_empty()).collect()
}

fn by_percentile(figures: &Figures, colour: Colour) -> Line {
    let shares =
        [0.0, 0.1, 0.25, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9999];
    let points =
        shares.into_iter().filter_map(|share| Some(Point::at(share, percentile(&figures.latencies, share)?.0)));
    Line { name: words::name(figures.design), colour, style: Style::Solid, points: points.collect() }
}

fn timeline(figures: &Figures, colour: Colour) -> Panel {
    let groups = figures.spells.iter().copied().map(Spell::frames);
    let groups = groups.flat_map(|frames| frames.chunks(figures.frames().div_ceil(MOST_POINTS)));
    let slowest = groups.filter_map(|frames| frames.iter().max_by(|a, b| a.latency.0.total_cmp(&b.latency.0)));
    let (late, on_time): (Vec<_>, Vec<_>) = slowest.partition(|frame| frame.latency > figures.budget);
    let dots = |name: String, colour, frames: Vec<&Frame>| Line {
        name,
        colour,
        style: Style::Dots,
        points: frames.iter().map(|frame| Point::at(frame.due.0, frame.latency.0)).collect(),
    };
    let lines = [dots("late".into(), Colour::VERMILION, late), dots(words::name(figures.design), colour, on_time)];
    Panel {
        title: words::name(figures.design),
        lines: lines.into_iter().filter(|line| !line.points.is_empty()).collect_vec(),
        ..Panel::default()
    }
}
