//! A chart as part of a page. Each panel is an SVG of its own, so that panels can stack on a phone, and each line is a
//! group with its values, so that the page's script can hide it and read it out.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Value, context, value::Serde};
use plotters::prelude::SVGBackend;

use super::{
    Chart, Line, Panel, Point, Style,
    canvas::{Canvas, Pixel, svg_elements},
    plot::Plot,
};
use crate::text::printable;

const PANEL_SIZE: Pixel = (400, 290);

impl Chart {
    /// What the macro `figure` of `parts.html` takes.
    pub fn figure(&self) -> Result<Value> {
        let legend = self.legend().map(|line| {
            context! {
                name => line.name.as_str(),
                colour => line.colour.to_string(),
                dashes => line.style.dashes().map(|dashes| dashes.iter().join(" ")),
                dots => line.style == Style::Dots,
            }
        });
        let panels: Vec<_> = self.panels.iter().map(|panel| self.figure_panel(panel)).try_collect()?;
        Ok(context! {
            name => self.name.as_str(),
            title => self.title.as_str(),
            columns => self.columns(),
            width => PANEL_SIZE.0,
            height => PANEL_SIZE.1,
            legend => legend.collect_vec(),
            panels,
        })
    }

    fn figure_panel(&self, panel: &Panel) -> Result<Value> {
        let plot = Plot::new(self, panel, PANEL_SIZE);
        let mut headings = BTreeMap::new();
        let mut lines = Vec::new();
        for line in panel.lines.iter().rev() {
            let mut values = BTreeMap::new();
            let markup = layer(|canvas| {
                let pixel = plot.pixel_finder(canvas)?;
                // Of the points in one column of pixels, the highest is read out: in a timeline, the latest frame.
                for point in line.points.iter().filter(|point| plot.shows(point)).sorted_by(|a, b| a.y.total_cmp(&b.y))
                {
                    let (column, _) = pixel(point.x, point.y);
                    headings.insert(column, printable(&self.x.describe(point.x)));
                    values.insert(column, self.describe(point));
                }
                plot.draw_line(line, canvas)
            })?;
            lines.push(context! { key => self.key(line), values => Serde(values), markup });
        }
        Ok(context! {
            title => panel.title.as_str(),
            grid => Serde(plot.height_span()),
            headings => Serde(headings.into_iter().collect_vec()),
            frame => layer(|canvas| plot.draw_frame(canvas))?,
            marks => layer(|canvas| plot.draw_marks(canvas))?,
            lines,
        })
    }

    /// A line's place in the legend.
    fn key(&self, line: &Line) -> Option<usize> {
        self.legend().position(|entry| entry.name == line.name)
    }

    fn describe(&self, point: &Point) -> String {
        let band = point.band.map(|(low, high)| format!(" ({} to {})", self.y.describe(low), self.y.describe(high)));
        self.y.describe(point.y) + &band.unwrap_or_default().replace(" GB/s", "")
    }
}

fn layer(draw: impl FnOnce(&Canvas<SVGBackend>) -> Result<()>) -> Result<Value> {
    svg_elements(PANEL_SIZE, draw).map(Value::from_safe_string)
}
