//! A chart as a picture that stands alone: title, legend and panels.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use plotters::{prelude::*, style::text_anchor::HPos};

use super::{
    Chart, Line,
    plot::{INK, MUTED, Pen, Plot, Type},
    png,
};

const TITLE: Type = Type(18, FontStyle::Bold);
const BODY: Type = Type(13, FontStyle::Normal);
const MARGIN: i32 = 12;
const ROW: i32 = 22;
/// Plotters smooths lines and text only a little, so a PNG has twice the pixels each way.
const PNG_ZOOM: i32 = 2;

impl Chart {
    /// Writes `NAME.svg` and `NAME.png`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let poster = Poster::new(self);
        let (width, height) = poster.size();
        let path = folder.join(format!("{}.svg", self.name));
        let markup = svg_elements(|pen| poster.draw(pen))?;
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans,Helvetica,Arial,sans-serif" stroke-linejoin="round"><rect width="100%" height="100%" fill="white"/>{markup}</svg>"#
        );
        fs::write(&path, svg).with_context(|| format!("cannot write {}", path.display()))?;

        let path = path.with_extension("png");
        fs::write(&path, poster.png()?).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// What `draw` draws, as SVG without its root and without the attributes that repeat a default.
pub fn svg_elements(draw: impl FnOnce(&Pen<SVGBackend>) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    draw(&Pen { area: &SVGBackend::with_string(&mut svg, (1 << 20, 1 << 20)).into_drawing_area(), zoom: 1 })?;
    let elements: String = svg.lines().skip(1).filter(|&line| line != "</svg>").collect();
    let defaults = [
        r#" opacity="1""#,
        r#" stroke="none""#,
        r#" stroke-width="1""#,
        r#" font-family="sans-serif""#,
        r#" text-anchor="start""#,
    ];
    Ok(defaults.iter().fold(elements, |elements, default| elements.replace(default, "")))
}

struct Poster<'a> {
    chart: &'a Chart,
    panel_size: (i32, i32),
    width: i32,
    /// Each entry with its place.
    legend: Vec<(&'a Line, (i32, i32))>,
    header: i32,
}

impl<'a> Poster<'a> {
    const SWATCH: i32 = 30;

    fn new(chart: &'a Chart) -> Self {
        let panel_size = match chart.columns() {
            1 => (880, 400),
            2 => (480, 310),
            _ => (400, 310),
        };
        let width = panel_size.0 * chart.columns() as i32 + 2 * MARGIN;
        let left = MARGIN + 8;
        let (mut x, mut y) = (left, MARGIN + 3 * ROW);
        let mut legend = Vec::new();
        for line in chart.legend() {
            let room = Self::SWATCH + BODY.width(&BODY.fit(&line.name, width - 100)) + 20;
            if x > left && x + room > width {
                (x, y) = (left, y + ROW);
            }
            legend.push((line, (x, y)));
            x += room;
        }
        Self { chart, panel_size, width, legend, header: y + ROW }
    }

    fn size(&self) -> (i32, i32) {
        let rows = self.chart.panels.len().div_ceil(self.chart.columns()) as i32;
        (self.width, self.header + rows * self.panel_size.1 + MARGIN)
    }

    fn png(&self) -> Result<Vec<u8>> {
        let (width, height) = self.size();
        let (width, height) = ((width * PNG_ZOOM) as u32, (height * PNG_ZOOM) as u32);
        let mut pixels = vec![[u8::MAX; 3]; width as usize * height as usize];
        let area = BitMapBackend::with_buffer(pixels.as_flattened_mut(), (width, height)).into_drawing_area();
        self.draw(&Pen { area: &area, zoom: PNG_ZOOM })?;
        drop(area);
        png::encode(&pixels, width, height)
    }

    fn draw<B: DrawingBackend>(&self, pen: &Pen<B>) -> Result<()> {
        let (left, room) = (MARGIN + 8, self.width - 2 * MARGIN - 16);
        pen.text(&TITLE.fit(&self.chart.title, room), pen.at((left, MARGIN + 14)), HPos::Left, TITLE, INK)?;
        pen.text(&BODY.fit(&self.chart.subtitle, room), pen.at((left, MARGIN + 38)), HPos::Left, BODY, MUTED)?;
        for &(line, (x, y)) in &self.legend {
            pen.stroke(vec![pen.at((x, y)), pen.at((x + 22, y))], line.colour.rgb(), 3, line.dashed)?;
            pen.text(&BODY.fit(&line.name, self.width - 100), pen.at((x + Self::SWATCH, y)), HPos::Left, BODY, INK)?;
        }
        let columns = self.chart.columns() as i32;
        for (index, panel) in (0..).zip(&self.chart.panels) {
            let corner =
                (MARGIN + index % columns * self.panel_size.0, self.header + index / columns * self.panel_size.1);
            let area = pen.area.clone().shrink(pen.at(corner), pen.at(self.panel_size));
            let pen = Pen { area: &area, zoom: pen.zoom };
            let plot = Plot::new(self.chart, panel, self.panel_size);
            plot.draw_frame(&pen)?;
            panel.lines.iter().rev().try_for_each(|line| plot.draw_line(line, &pen))?;
            plot.draw_marks(&pen)?;
        }
        Ok(())
    }
}
