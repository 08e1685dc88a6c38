//! Draws one panel, layer by layer, on any of plotters' backends.

use std::sync::Once;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use plotters::{
    coord::Shift,
    element::DashedPathElement,
    prelude::*,
    style::{
        register_font,
        text_anchor::{HPos, Pos, VPos},
    },
};

use super::{Axis, Chart, Line, Panel, Point, scale::Scale};
use crate::text::printable;

pub const INK: RGBColor = RGBColor(0x1c, 0x24, 0x30);
pub const MUTED: RGBColor = RGBColor(0x5b, 0x66, 0x73);
const GRID: RGBColor = RGBColor(0xe4, 0xe8, 0xec);

/// A drawing area whose units are `zoom` pixels.
pub struct Pen<'a, B: DrawingBackend> {
    pub area: &'a DrawingArea<B, Shift>,
    pub zoom: i32,
}

/// The size and weight of text.
#[derive(Clone, Copy)]
pub struct Type(pub i32, pub FontStyle);

impl Type {
    pub const SMALL: Self = Self(12, FontStyle::Normal);
    const HEADING: Self = Self(13, FontStyle::Bold);

    fn font(self, zoom: i32) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            for (style, font) in [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
            {
                assert!(register_font("sans-serif", style, font).is_ok(), "the built-in font is valid");
            }
        });
        // Plotters counts 1.24 for each pixel of an SVG's font size.
        FontDesc::new(FontFamily::SansSerif, f64::from(self.0 * zoom) * 1.24, self.1)
    }

    pub fn width(self, text: &str) -> i32 {
        self.font(1).box_size(text).map_or(0, |(width, _)| width as i32)
    }

    /// The text as XML allows it, cut short where it would be wider than `room`.
    pub fn fit(self, text: &str, room: i32) -> String {
        let mut text: String =
            printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").chars().take(300).collect();
        if self.width(&text) > room {
            while self.width(&text) + self.0 > room && text.pop().is_some() {}
            text.push('…');
        }
        text
    }
}

impl<B: DrawingBackend> Pen<'_, B> {
    pub fn at(&self, (x, y): (i32, i32)) -> (i32, i32) {
        (x * self.zoom, y * self.zoom)
    }

    /// `at` is in pixels, and halfway up the text.
    pub fn text(&self, text: &str, at: (i32, i32), side: HPos, kind: Type, colour: RGBColor) -> Result<()> {
        let style = kind.font(self.zoom).color(&colour).pos(Pos::new(side, VPos::Center));
        // Plotters sets text higher in a bitmap, the only thing that is zoomed, than in an SVG.
        let drop = if self.zoom > 1 { kind.0 * self.zoom / 5 } else { 0 };
        drawn(self.area.draw_text(text, &style, (at.0, at.1 + drop)))
    }

    pub fn stroke(&self, path: Vec<(i32, i32)>, colour: RGBColor, width: i32, dashed: bool) -> Result<()> {
        let style = colour.stroke_width((width * self.zoom) as u32);
        drawn(match dashed {
            true => self.area.draw(&DashedPathElement::new(path, 7 * self.zoom, 5 * self.zoom, style)),
            false => self.area.draw(&PathElement::new(path, style)),
        })
    }
}

fn drawn<T>(result: Result<T, impl std::fmt::Display>) -> Result<T> {
    result.map_err(|error| anyhow!("cannot draw a plot: {error}"))
}

/// A panel with its scales, in a box of `size`.
pub struct Plot<'a> {
    chart: &'a Chart,
    panel: &'a Panel,
    size: (i32, i32),
    x: Scale,
    y: Scale,
    /// The rows above the grid that hold the labels of marks.
    label_rows: usize,
}

impl<'a> Plot<'a> {
    const LEFT: i32 = 58;
    const RIGHT: i32 = 18;
    const TOP: i32 = 48;
    const LABEL_ROW: i32 = 15;
    const BOTTOM: i32 = 34;

    pub fn new(chart: &'a Chart, panel: &'a Panel, size: (i32, i32)) -> Self {
        let points = |panels: &'a [Panel]| panels.iter().flat_map(|panel| &panel.lines).flat_map(|line| &line.points);
        let sharing_y = if chart.separate_y { std::slice::from_ref(panel) } else { &chart.panels };
        // The very wide intervals of a short run must not flatten the curves.
        let heights = points(sharing_y).flat_map(|point| {
            let (low, high) = point.band.unwrap_or((point.y, point.y));
            [low.max(point.y / 1.15), high.min(point.y * 1.15)]
        });
        let label_width = match &chart.x {
            Axis::Steps(labels) => labels.iter().map(|label| Type::SMALL.width(label) + 24).max().unwrap_or(1),
            _ => 70,
        };
        let x_ticks = (size.0 - Self::LEFT - Self::RIGHT) / label_width + 1;
        let x = Scale::fit(&chart.x, points(&chart.panels).map(|point| point.x), x_ticks as usize);
        let label_rows = chart.panels.iter().map(|panel| panel.marks.len()).max().unwrap_or(0).min(3);
        Self { chart, panel, size, x, y: Scale::fit(&chart.y, heights, 8), label_rows }
    }

    pub fn pixel(&self, x: f64, y: f64, zoom: i32) -> (i32, i32) {
        let (across, up) = self.extent(zoom);
        (self.x.map(&x, across), self.y.map(&y, up))
    }

    /// Left and right, then bottom and top.
    pub fn extent(&self, zoom: i32) -> ((i32, i32), (i32, i32)) {
        let (width, height) = self.size;
        let top = Self::TOP + Self::LABEL_ROW * self.label_rows as i32;
        ((Self::LEFT * zoom, (width - Self::RIGHT) * zoom), ((height - Self::BOTTOM) * zoom, top * zoom))
    }

    pub fn shows(&self, point: &Point) -> bool {
        self.chart.x.can_show(point.x) && self.chart.y.can_show(point.y)
    }

    /// The title, grid, ticks and spans.
    pub fn draw_frame<B: DrawingBackend>(&self, pen: &Pen<B>) -> Result<()> {
        let ((left, right), (bottom, top)) = self.extent(pen.zoom);
        let title = Type::HEADING.fit(&self.panel.title, self.size.0 - 16);
        pen.text(&title, pen.at((8, 12)), HPos::Left, Type::HEADING, INK)?;
        let y_title = Type::SMALL.fit(self.chart.y.title(), self.size.0 - 16);
        pen.text(&y_title, pen.at((8, 30)), HPos::Left, Type::SMALL, MUTED)?;
        for &(from, to) in &self.panel.spans {
            let [from, to] = [from, to].map(|x| self.x.map(&x, (left, right)));
            let corners = [(from - 5 * pen.zoom, top), (to + 5 * pen.zoom, bottom)];
            drawn(pen.area.draw(&Rectangle::new(corners, RGBColor(0xfc, 0xec, 0xd0).filled())))?;
        }
        for tick in self.x.ticks() {
            let x = self.x.map(tick, (left, right));
            pen.stroke(vec![(x, top), (x, bottom + 4 * pen.zoom)], GRID, 1, false)?;
            let label = Type::SMALL.fit(&self.chart.x.tick_label(*tick), self.size.0 / 2);
            let half = (Type::SMALL.width(&label) / 2 + 1) * pen.zoom;
            let x = x.clamp(half, self.size.0 * pen.zoom - half);
            pen.text(&label, (x, bottom + 14 * pen.zoom), HPos::Center, Type::SMALL, MUTED)?;
        }
        for tick in self.y.ticks() {
            let y = self.y.map(tick, (bottom, top));
            let par = matches!(self.chart.y, Axis::Ratio(_)) && *tick == 1.0;
            pen.stroke(vec![(left, y), (right, y)], if par { MUTED } else { GRID }, 1, false)?;
            pen.text(&self.chart.y.tick_label(*tick), (left - 6 * pen.zoom, y), HPos::Right, Type::SMALL, MUTED)?;
        }
        Ok(())
    }

    /// A line with its band and its markers.
    pub fn draw_line<B: DrawingBackend>(&self, line: &Line, pen: &Pen<B>) -> Result<()> {
        let colour = line.colour.rgb();
        for piece in line.points.split(|point| !self.shows(point)).filter(|piece| !piece.is_empty()) {
            let edge = |side: fn((f64, f64)) -> f64| {
                piece.iter().map(move |point| self.pixel(point.x, point.band.map_or(point.y, side), pen.zoom))
            };
            if piece.iter().any(|point| point.band.is_some()) {
                let outline = edge(|band| band.0).chain(edge(|band| band.1).rev()).collect_vec();
                drawn(match piece {
                    [_] => pen.area.draw(&PathElement::new(outline, colour.mix(0.3).stroke_width(5 * pen.zoom as u32))),
                    _ => pen.area.draw(&Polygon::new(outline, colour.mix(0.13))),
                })?;
            }
            let path = piece.iter().map(|point| self.pixel(point.x, point.y, pen.zoom)).collect_vec();
            if piece.len() == 1 || (!line.dashed && piece.len() <= 40) {
                for &centre in &path {
                    drawn(pen.area.draw(&Circle::new(centre, 3 * pen.zoom, colour.filled())))?;
                }
            }
            pen.stroke(path, colour, 2, line.dashed)?;
        }
        Ok(())
    }

    /// Each label stands above its mark, in the lowest row that has room. One that finds none is left out.
    pub fn draw_marks<B: DrawingBackend>(&self, pen: &Pen<B>) -> Result<()> {
        let ((left, right), (bottom, top)) = self.extent(pen.zoom);
        let mut taken_to = vec![0; self.label_rows];
        for mark in self.panel.marks.iter().sorted_by(|a, b| a.x.total_cmp(&b.x)) {
            let x = self.x.map(&mark.x, (left, right));
            pen.stroke(vec![(x, top), (x, bottom)], MUTED, 1, true)?;
            let label = Type::SMALL.fit(&mark.label, self.size.0 / 2);
            let width = (Type::SMALL.width(&label) + 8) * pen.zoom;
            let start = (x - width / 2).clamp(0, self.size.0 * pen.zoom - width);
            if let Some(row) = taken_to.iter().position(|&end| end <= start) {
                taken_to[row] = start + width;
                let at = (start + width / 2, top - (9 + Self::LABEL_ROW * row as i32) * pen.zoom);
                pen.text(&label, at, HPos::Center, Type::SMALL, INK)?;
            }
        }
        Ok(())
    }
}
