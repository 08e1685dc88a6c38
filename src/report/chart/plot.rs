//! Draws one panel, layer by layer. Plotters' chart builder lays it out and draws its grid and ticks.

use std::slice;

use anyhow::Result;
use itertools::Itertools;
use plotters::{coord::CoordTranslate, prelude::*};

use super::{
    Axis, Chart, Colour, Line, Panel, Point, Style,
    canvas::{Backend, Canvas, Font, Pixel},
    scale::Scale,
};

/// The room on each side of the grid.
const LEFT: i32 = 58;
const RIGHT: i32 = 26;
const TOP: i32 = 48;
const BOTTOM: i32 = 34;
/// The labels of marks stand above the grid, in rows of this height.
const LABEL_ROW: i32 = 15;
const MOST_LABEL_ROWS: usize = 3;
const MOST_Y_TICKS: usize = 7;
/// More markers than this would hide their line.
const MOST_MARKERS: usize = 40;
/// How far a band may stretch the axis, so that the very wide intervals of a short run do not flatten the curves.
const BAND_REACH: f64 = 1.15;

/// A panel with its scales, in a box of `size`.
pub struct Plot<'a> {
    chart: &'a Chart,
    panel: &'a Panel,
    size: Pixel,
    x: Scale<'a>,
    y: Scale<'a>,
    label_rows: usize,
}

/// Turns values into the pixels of a backend.
type Grid<'a> = Cartesian2d<Scale<'a>, Scale<'a>>;

impl<'a> Plot<'a> {
    pub fn new(chart: &'a Chart, panel: &'a Panel, size: Pixel) -> Self {
        let points = |panels: &'a [Panel]| panels.iter().flat_map(|panel| &panel.lines).flat_map(|line| &line.points);
        let sharing_y = if chart.separate_y { slice::from_ref(panel) } else { &chart.panels };
        let heights = points(sharing_y).filter(|point| chart.y.can_show(point.y)).flat_map(|point| {
            let (low, high) = point.band.unwrap_or((point.y, point.y));
            [low.max(point.y / BAND_REACH), high.min(point.y * BAND_REACH)]
        });
        let levels = sharing_y.iter().flat_map(|panel| &panel.levels).map(|level| level.at);
        Self {
            x: Scale::fit(&chart.x, points(&chart.panels).map(|point| point.x)),
            y: Scale::fit(&chart.y, heights.chain(levels)),
            label_rows: chart.panels.iter().map(|panel| panel.marks.len()).max().unwrap_or(0).min(MOST_LABEL_ROWS),
            chart,
            panel,
            size,
        }
    }

    pub fn shows(&self, point: &Point) -> bool {
        self.chart.x.can_show(point.x) && self.chart.y.can_show(point.y)
    }

    pub fn draw<B: Backend>(&self, canvas: &Canvas<B>) -> Result<()> {
        self.draw_frame(canvas)?;
        self.panel.lines.iter().rev().try_for_each(|line| self.draw_line(line, canvas))?;
        self.draw_marks(canvas)
    }

    /// The titles, spans, grid and ticks.
    pub fn draw_frame<B: Backend>(&self, canvas: &Canvas<B>) -> Result<()> {
        let room = self.size.0 - 16;
        canvas.text(&Font::HEADING.fit(&self.panel.title, room), (8, 12), Font::HEADING, Colour::INK)?;
        canvas.text(&Font::SMALL.fit(self.chart.y.title(), room), (8, 30), Font::SMALL, Colour::MUTED)?;

        let mut context = self.context(canvas)?;
        let (across, up) = (context.x_range(), context.y_range());
        let shade = |&(from, to)| Rectangle::new([(from, up.end), (to, up.start)], Colour::SHADE.rgb().filled());
        context.draw_series(self.panel.spans.iter().map(shade))?;
        context
            .configure_mesh()
            .x_labels(self.most_x_ticks())
            .y_labels(MOST_Y_TICKS)
            .x_label_formatter(&|&x| Font::SMALL.fit(&self.chart.x.tick_label(x), self.size.0 / 2))
            .y_label_formatter(&|&y| self.chart.y.tick_label(y))
            .label_style(canvas.text_style(Font::SMALL, Colour::MUTED))
            .y_label_offset(canvas.text_offset(Font::SMALL))
            .set_all_tick_mark_size(4 * canvas.zoom)
            .bold_line_style(Colour::GRID.rgb().stroke_width(canvas.zoom as u32))
            .axis_style(Colour::GRID.rgb().stroke_width(canvas.zoom as u32))
            .draw()?;
        if let Axis::Ratio(_) = self.chart.y {
            let pen = Colour::MUTED.rgb().stroke_width(canvas.zoom as u32);
            context.draw_series([PathElement::new([(across.start, 1.0), (across.end, 1.0)], pen)])?;
        }
        Ok(())
    }

    /// A line with its band and its markers.
    pub fn draw_line<B: Backend>(&self, line: &Line, canvas: &Canvas<B>) -> Result<()> {
        let pixel = self.pixel_finder(canvas)?;
        for piece in line.points.split(|point| !self.shows(point)).filter(|piece| !piece.is_empty()) {
            if piece.iter().any(|point| point.band.is_some()) {
                let lower = piece.iter().map(|point| pixel(point.x, point.band.map_or(point.y, |band| band.0)));
                let upper = piece.iter().map(|point| pixel(point.x, point.band.map_or(point.y, |band| band.1)));
                let (outline, colour) = (lower.chain(upper.rev()).collect_vec(), line.colour.rgb());
                match piece {
                    [_] => {
                        let pen = colour.mix(0.3).stroke_width(5 * canvas.zoom as u32);
                        canvas.area.draw(&PathElement::new(outline, pen))?;
                    }
                    _ => canvas.area.draw(&Polygon::new(outline, colour.mix(0.13)))?,
                }
            }
            let path = piece.iter().map(|point| pixel(point.x, point.y)).dedup().collect_vec();
            if path.len() == 1 || (line.style == Style::Solid && line.points.len() <= MOST_MARKERS) {
                canvas.dots(&path, line.colour)?;
            }
            canvas.stroke(path, line.colour, 2, line.style)?;
        }
        Ok(())
    }

    /// A mark's label stands above it, in the lowest row that has room. One that finds none is left out.
    pub fn draw_marks<B: Backend>(&self, canvas: &Canvas<B>) -> Result<()> {
        let pixel = self.pixel_finder(canvas)?;
        let (across, up) = (self.x.range(), self.y.range());
        let mut row_ends = vec![0; self.label_rows];
        for mark in self.panel.marks.iter().sorted_by(|a, b| a.at.total_cmp(&b.at)) {
            let top = pixel(mark.at, up.end);
            canvas.stroke(vec![top, pixel(mark.at, up.start)], Colour::MUTED, 1, Style::Dashed)?;
            let label = Font::SMALL.fit(&mark.label, self.size.0 / 2);
            let width = Font::SMALL.width(&label) + 8;
            let start = (top.0 / canvas.zoom - width / 2).clamp(0, self.size.0 - width);
            if let Some(row) = row_ends.iter().position(|&end| end <= start) {
                row_ends[row] = start + width;
                canvas.text(&label, (start + 4, self.top() - 9 - LABEL_ROW * row as i32), Font::SMALL, Colour::INK)?;
            }
        }
        for level in self.panel.levels.iter().filter(|level| self.chart.y.can_show(level.at)) {
            let left = pixel(across.start, level.at);
            canvas.stroke(vec![left, pixel(across.end, level.at)], Colour::INK, 1, Style::Dashed)?;
            let label = Font::SMALL.fit(&level.label, self.size.0 / 2);
            canvas.text(&label, (LEFT + 4, left.1 / canvas.zoom - 9), Font::SMALL, Colour::INK)?;
        }
        Ok(())
    }

    /// A function from values to the backend's pixels, counted from the canvas' corner.
    pub fn pixel_finder<B: Backend>(&self, canvas: &Canvas<B>) -> Result<impl Fn(f64, f64) -> Pixel + use<'a, B>> {
        let grid = self.context(canvas)?.as_coord_spec().clone();
        let corner = canvas.area.get_base_pixel();
        Ok(move |x, y| {
            let (across, down) = grid.translate(&(x, y));
            (across - corner.0, down - corner.1)
        })
    }

    /// The top and the bottom of the grid.
    pub fn height_span(&self) -> [i32; 2] {
        [self.top(), self.size.1 - BOTTOM]
    }

    fn context<'c, B: Backend>(&self, canvas: &'c Canvas<B>) -> Result<ChartContext<'c, B, Grid<'a>>> {
        let context = ChartBuilder::on(&canvas.area)
            .margin_top(self.top() * canvas.zoom)
            .margin_right(RIGHT * canvas.zoom)
            .x_label_area_size(BOTTOM * canvas.zoom)
            .y_label_area_size(LEFT * canvas.zoom)
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        Ok(context)
    }

    fn top(&self) -> i32 {
        TOP + LABEL_ROW * self.label_rows as i32
    }

    fn most_x_ticks(&self) -> usize {
        let label_width = match &self.chart.x {
            Axis::Steps(labels) => labels.iter().map(|label| Font::SMALL.width(label) + 16).max().unwrap_or(0),
            _ => Font::SMALL.width("256 MiB"),
        };
        ((self.size.0 - LEFT - RIGHT) / (label_width + 12)).clamp(2, 9) as usize
    }
}
