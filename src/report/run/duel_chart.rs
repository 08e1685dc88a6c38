//! Map against copy, as a ratio with its crossovers.

use itertools::Itertools;

use crate::{
    analysis::advice::Duel,
    case::Method,
    report::{
        chart::{Axis, Chart, Colour, Line, Mark, Panel, Point, Style},
        words::{calls, method_name, situation},
    },
};

pub fn chart(duels: &[Duel], subtitle: &str) -> Option<Chart> {
    let panels = duels.iter().sorted_by_key(|duel| duel.job).map(panel).collect_vec();
    (!panels.is_empty()).then(|| Chart {
        name: "map-against-copy".into(),
        title: "Map against copy: above 1, map is faster".into(),
        subtitle: subtitle.into(),
        x: Axis::Size,
        y: Axis::Ratio("speed of clEnqueueMapBuffer over the other".into()),
        separate_y: false,
        panels,
    })
}

fn panel(duel: &Duel) -> Panel {
    let points = duel.ratios.iter().map(|&(size, ratio)| Point {
        x: size.0 as f64,
        y: ratio.map_or(f64::NAN, |ratio| ratio.estimate),
        band: ratio.map(|ratio| ratio.interval()),
    });
    let rival = if duel.rival == Method::Copy {
        calls(duel.job, duel.rival)
    } else {
        "clEnqueueWriteBuffer or clEnqueueReadBuffer".into()
    };
    let marks = duel
        .changes
        .iter()
        .map(|&(size, series)| Mark { at: size.0 as f64, label: format!("use {} from {size}", method_name(series)) });
    Panel {
        title: situation(duel.job, duel.variant),
        lines: vec![Line {
            name: format!("against {rival}"),
            colour: Colour::of(duel.rival),
            style: Style::Solid,
            points: points.collect(),
        }],
        marks: marks.collect(),
        ..Panel::default()
    }
}
