//! Map against copy, as a ratio with its crossovers.

use itertools::Itertools;

use crate::{
    analysis::advice::{Duel, Side},
    case::{Method, Named},
    report::{
        chart::{Axis, Chart, Colour, Line, Mark, Panel, Point, Style},
        words::{calls, situation},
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
    let marks = duel.stretches.iter().tuple_windows().filter(|(a, b)| a.winner != b.winner).map(|(before, after)| {
        let outcome = match after.winner {
            Some(Side::Map) => Method::Map.name(),
            Some(Side::Rival) => duel.rival.name(),
            None => "tie",
        };
        Mark { at: (before.to.0 as f64 * after.from.0 as f64).sqrt(), label: format!("{outcome} from {}", after.from) }
    });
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
