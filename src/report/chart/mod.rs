//! Line charts. One description gives an SVG, a PNG and the interactive figure of a page.

mod colour;
mod inline;
mod plot;
mod png;
mod poster;
mod scale;

pub use colour::Colour;
use itertools::Itertools;
pub use scale::Axis;

/// Panels that share their axes and a legend.
#[derive(Clone, Debug)]
pub struct Chart {
    /// The stem of its files and its anchor in a page. Never text from a user or a driver.
    pub name: String,
    pub title: String,
    /// What was measured. A page says this once, so only the files show it.
    pub subtitle: String,
    pub x: Axis,
    pub y: Axis,
    /// Gives each panel its own range of `y`.
    pub separate_y: bool,
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub title: String,
    pub lines: Vec<Line>,
    pub marks: Vec<Mark>,
    /// Ranges of `x` to shade.
    pub spans: Vec<(f64, f64)>,
}

/// Lines of one name share an entry in the legend, and are hidden together.
#[derive(Clone, Debug)]
pub struct Line {
    pub name: String,
    pub colour: Colour,
    pub dashed: bool,
    /// By ascending `x`.
    pub points: Vec<Point>,
}

/// In the units of the axes. A point that they cannot show, such as one whose `y` is NaN, leaves a gap.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Low, then high.
    pub band: Option<(f64, f64)>,
}

/// A labelled vertical line.
#[derive(Clone, Debug)]
pub struct Mark {
    pub x: f64,
    pub label: String,
}

impl Chart {
    fn legend(&self) -> impl Iterator<Item = &Line> {
        self.panels.iter().flat_map(|panel| &panel.lines).unique_by(|line| &line.name).sorted_by_key(|line| line.dashed)
    }

    /// How many panels stand side by side, where there is room.
    fn columns(&self) -> usize {
        match self.panels.len() {
            4 => 2,
            count => count.clamp(1, 3),
        }
    }
}
