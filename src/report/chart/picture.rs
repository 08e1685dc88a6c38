//! A chart as a picture that stands alone: title, legend and panels.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use plotters::prelude::*;

use super::{
    Chart, Colour, Line,
    canvas::{Backend, Canvas, Font, Pixel, svg_elements},
    plot::Plot,
    png,
};

const MARGIN: i32 = 12;
const INDENT: i32 = MARGIN + 8;
const ROW: i32 = 22;
/// The width of the piece of line in an entry of the legend.
const SAMPLE: i32 = 27;
/// Plotters smooths lines and text only a little, so a PNG has twice the pixels each way.
const PNG_ZOOM: i32 = 2;

impl Chart {
    /// Writes `NAME.svg` and `NAME.png`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let picture = Picture::new(self);
        for (extension, contents) in [("svg", picture.svg()?.into_bytes()), ("png", picture.png()?)] {
            let path = folder.join(format!("{}.{extension}", self.name));
            fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

pub struct Picture<'a> {
    chart: &'a Chart,
    size: Pixel,
    panel_size: Pixel,
    /// Each entry with its place.
    legend: Vec<(&'a Line, Pixel)>,
    header_height: i32,
}

impl<'a> Picture<'a> {
    pub fn new(chart: &'a Chart) -> Self {
        let panel_size = match chart.columns() {
            1 => (880, 400),
            2 => (480, 310),
            _ => (400, 310),
        };
        let width = panel_size.0 * chart.columns() as i32 + 2 * MARGIN;
        let (mut x, mut y) = (INDENT, MARGIN + 3 * ROW);
        let mut legend = Vec::new();
        for line in chart.legend() {
            let room = SAMPLE + Font::BODY.width(&Font::BODY.fit(&line.name, width - 100)) + 28;
            if x > INDENT && x + room > width {
                (x, y) = (INDENT, y + ROW);
            }
            legend.push((line, (x, y)));
            x += room;
        }
        let (header_height, rows) = (y + ROW, chart.panels.len().div_ceil(chart.columns()) as i32);
        Self { chart, size: (width, header_height + rows * panel_size.1 + MARGIN), panel_size, legend, header_height }
    }

    pub fn svg(&self) -> Result<String> {
        let (width, height) = self.size;
        let elements = svg_elements(self.size, |canvas| self.draw(canvas))?;
        Ok(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans,Helvetica,Arial,sans-serif" stroke-linejoin="round"><rect width="100%" height="100%" fill="white"/>{elements}</svg>"#
        ))
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (width, height) = ((self.size.0 * PNG_ZOOM) as u32, (self.size.1 * PNG_ZOOM) as u32);
        let mut pixels = vec![[u8::MAX; 3]; width as usize * height as usize];
        let area = BitMapBackend::with_buffer(pixels.as_flattened_mut(), (width, height)).into_drawing_area();
        self.draw(&Canvas { area, zoom: PNG_ZOOM })?;
        png::encode(&pixels, width, height)
    }

    fn draw<B: Backend>(&self, canvas: &Canvas<B>) -> Result<()> {
        let Chart { title, subtitle, panels, .. } = self.chart;
        let room = self.size.0 - 2 * INDENT;
        canvas.text(&Font::TITLE.fit(title, room), (INDENT, MARGIN + 14), Font::TITLE, Colour::INK)?;
        canvas.text(&Font::BODY.fit(subtitle, room), (INDENT, MARGIN + 38), Font::BODY, Colour::MUTED)?;
        for &(line, (x, y)) in &self.legend {
            let sample = vec![canvas.zoomed((x, y)), canvas.zoomed((x + SAMPLE, y))];
            canvas.stroke(sample, line.colour, 3, line.style)?;
            let name = Font::BODY.fit(&line.name, self.size.0 - 100);
            canvas.text(&name, (x + SAMPLE + 8, y), Font::BODY, Colour::INK)?;
        }
        let (columns, (width, height)) = (self.chart.columns() as i32, self.panel_size);
        for (index, panel) in (0..).zip(panels) {
            let corner = (MARGIN + index % columns * width, self.header_height + index / columns * height);
            Plot::new(self.chart, panel, self.panel_size).draw(&canvas.part(corner, self.panel_size))?;
        }
        Ok(())
    }
}
