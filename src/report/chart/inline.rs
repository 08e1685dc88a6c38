//! A chart as part of a page. Each panel is an SVG of its own, so that panels can stack on a phone, and each line is a
//! group with its values, so that the page's script can hide it and read it out.

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Value, context, value::Serde};

use super::{Chart, Line, Panel, plot::Plot, poster::svg_elements};
use crate::text::printable;

const PANEL_SIZE: (i32, i32) = (400, 290);

impl Chart {
    /// What the macro `figure` of `parts.html` takes.
    pub fn inline(&self) -> Result<Value> {
        let legend = self.legend().map(|line| {
            context! { name => line.name.as_str(), colour => line.colour.to_string(), dashed => line.dashed }
        });
        let panels: Vec<_> = self.panels.iter().map(|panel| self.inline_panel(panel)).try_collect()?;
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

    fn inline_panel(&self, panel: &Panel) -> Result<Value> {
        let plot = Plot::new(self, panel, PANEL_SIZE);
        let mut places = Vec::new();
        let mut lines = Vec::new();
        for line in &panel.lines {
            let shown = || line.points.iter().filter(|point| plot.shows(point));
            places
                .extend(shown().map(|point| (plot.pixel(point.x, point.y, 1).0, printable(&self.x.describe(point.x)))));
            lines.push(context! {
                key => self.legend().position(|entry| entry.name == line.name),
                values => Serde(self.values(line, &plot)),
                markup => Value::from_safe_string(svg_elements(|pen| plot.draw_line(line, pen))?),
            });
        }
        Ok(context! {
            title => panel.title.as_str(),
            grid => Serde(plot.extent(1).1),
            places => Serde(places.into_iter().sorted().dedup_by(|a, b| a.0 == b.0).collect_vec()),
            frame => Value::from_safe_string(svg_elements(|pen| plot.draw_frame(pen))?),
            marks => Value::from_safe_string(svg_elements(|pen| plot.draw_marks(pen))?),
            lines,
        })
    }

    /// Each point's pixel across, and what to say of it.
    fn values(&self, line: &Line, plot: &Plot) -> Vec<(i32, String)> {
        let shown = line.points.iter().filter(|point| plot.shows(point));
        shown
            .map(|point| {
                let band =
                    point.band.map(|(low, high)| format!(" ({} to {})", self.y.describe(low), self.y.describe(high)));
                let band = band.unwrap_or_default().replace(" GB/s", "");
                (plot.pixel(point.x, point.y, 1).0, self.y.describe(point.y) + &band)
            })
            .collect()
    }
}
