//! Line charts. One description gives an SVG, a PNG and the interactive figure of a page.

mod axis;
mod canvas;
mod colour;
mod figure;
mod picture;
mod plot;
mod png;
mod scale;
#[cfg(test)]
mod tests;

pub use axis::Axis;
pub use colour::Colour;
use itertools::Itertools;

use crate::case::Flag;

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
    /// Earlier lines are drawn over later ones.
    pub lines: Vec<Line>,
    /// Vertical lines.
    pub marks: Vec<Mark>,
    /// Horizontal lines. The axis reaches each.
    pub levels: Vec<Mark>,
    /// Ranges of `x` to shade.
    pub spans: Vec<(f64, f64)>,
}

/// Lines of one name share an entry in the legend, and are hidden together.
#[derive(Clone, Debug)]
pub struct Line {
    pub name: String,
    pub colour: Colour,
    pub style: Style,
    /// By ascending `x`.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    Solid,
    LongDashed,
    Dashed,
    ShortDashed,
    /// A marker at each point, and no line between them.
    Dots,
}

/// In the units of the axes. A point that they cannot show, such as one whose `y` is NaN, leaves a gap.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Low, then high.
    pub band: Option<(f64, f64)>,
}

/// A labelled line across a panel.
#[derive(Clone, Debug)]
pub struct Mark {
    pub at: f64,
    pub label: String,
}

impl Chart {
    fn legend(&self) -> impl Iterator<Item = &Line> {
        let lines = self.panels.iter().flat_map(|panel| &panel.lines).unique_by(|line| &line.name);
        lines.sorted_by_key(|line| line.colour == Colour::GREY)
    }

    /// How many panels stand side by side, where there is room.
    fn columns(&self) -> usize {
        match self.panels.len() {
            4 => 2,
            count => count.clamp(1, 3),
        }
    }
}

impl Style {
    /// Tells a method's flags apart where they share a panel, since they share its colour.
    pub fn of(flag: Flag) -> Self {
        match flag {
            Flag::None => Self::Solid,
            Flag::AllocHostPtr => Self::LongDashed,
            Flag::CopyHostPtr => Self::Dashed,
            Flag::UseHostPtr => Self::ShortDashed,
        }
    }

    /// The lengths of a dash and of the gap after it, in pixels.
    fn dashes(self) -> Option<[i32; 2]> {
        match self {
            Self::Solid | Self::Dots => None,
            Self::LongDashed => Some([12, 3]),
            Self::Dashed => Some([6, 4]),
            Self::ShortDashed => Some([2, 3]),
        }
    }
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, band: None }
    }
}
