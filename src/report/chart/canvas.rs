//! Text and strokes on any of plotters' backends, at any zoom.

use std::sync::Once;

use anyhow::Result;
use plotters::{
    coord::Shift,
    element::DashedPathElement,
    prelude::*,
    style::{
        register_font,
        text_anchor::{HPos, Pos, VPos},
    },
};

use super::{Colour, Style};
use crate::text::printable;

/// Across, then down, from the top left corner of a canvas.
pub type Pixel = (i32, i32);

/// A backend whose errors `?` can pass on.
pub trait Backend: DrawingBackend<ErrorType: 'static> {}
impl<B: DrawingBackend<ErrorType: 'static>> Backend for B {}

pub struct Canvas<B: Backend> {
    pub area: DrawingArea<B, Shift>,
    /// The backend's pixels to each of ours.
    pub zoom: i32,
}

impl<B: Backend> Canvas<B> {
    pub fn zoomed(&self, (x, y): Pixel) -> Pixel {
        (x * self.zoom, y * self.zoom)
    }

    pub fn part(&self, corner: Pixel, size: Pixel) -> Self {
        Self { area: self.area.clone().shrink(self.zoomed(corner), self.zoomed(size)), zoom: self.zoom }
    }

    pub fn text_style(&self, font: Font, colour: Colour) -> TextStyle<'static> {
        font.at_zoom(self.zoom).color(&colour.rgb())
    }

    /// Plotters sets text higher in a bitmap, the only thing that is zoomed, than in an SVG. This makes up for it.
    pub fn text_offset(&self, font: Font) -> i32 {
        if self.zoom > 1 { font.size * self.zoom / 5 } else { 0 }
    }

    /// `at` is halfway up the text's left end.
    pub fn text(&self, text: &str, at: Pixel, font: Font, colour: Colour) -> Result<()> {
        let style = self.text_style(font, colour).pos(Pos::new(HPos::Left, VPos::Center));
        let (x, y) = self.zoomed(at);
        Ok(self.area.draw_text(text, &style, (x, y + self.text_offset(font)))?)
    }

    /// `path` is in the backend's pixels, so that a curve keeps all the precision there is.
    pub fn stroke(&self, path: Vec<Pixel>, colour: Colour, width: i32, style: Style) -> Result<()> {
        let pen = colour.rgb().stroke_width((width * self.zoom) as u32);
        match (style, style.dashes()) {
            (Style::Dots, _) => self.dots(&path, colour)?,
            (_, Some([dash, gap])) => {
                self.area.draw(&DashedPathElement::new(path, dash * self.zoom, gap * self.zoom, pen))?;
            }
            (_, None) => self.area.draw(&PathElement::new(path, pen))?,
        }
        Ok(())
    }

    pub fn dots(&self, centres: &[Pixel], colour: Colour) -> Result<()> {
        for &centre in centres {
            self.area.draw(&Circle::new(centre, 3 * self.zoom, colour.rgb().filled()))?;
        }
        Ok(())
    }
}

/// What `draw` draws, as SVG without its root and without the attributes that repeat a default.
pub fn svg_elements((width, height): Pixel, draw: impl FnOnce(&Canvas<SVGBackend>) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
    draw(&Canvas { area, zoom: 1 })?;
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

#[derive(Clone, Copy)]
pub struct Font {
    size: i32,
    style: FontStyle,
}

impl Font {
    pub const SMALL: Self = Self { size: 12, style: FontStyle::Normal };
    pub const BODY: Self = Self { size: 13, style: FontStyle::Normal };
    pub const HEADING: Self = Self { size: 13, style: FontStyle::Bold };
    pub const TITLE: Self = Self { size: 18, style: FontStyle::Bold };

    fn at_zoom(self, zoom: i32) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            for (style, font) in [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
            {
                assert!(register_font("sans-serif", style, font).is_ok(), "the built-in font is valid");
            }
        });
        // Plotters counts 1.24 for each pixel of an SVG's font size.
        FontDesc::new(FontFamily::SansSerif, f64::from(self.size * zoom) * 1.24, self.style)
    }

    pub fn width(self, text: &str) -> i32 {
        self.at_zoom(1).box_size(text).map_or(0, |(width, _)| width as i32)
    }

    /// The text as XML allows it, cut short where it would be wider than `room`.
    pub fn fit(self, text: &str, room: i32) -> String {
        let mut text: String = printable(text).chars().take(300).collect();
        if self.width(&text) > room {
            while self.width(&text) + self.size > room && text.pop().is_some() {}
            text.push('…');
        }
        text
    }
}
