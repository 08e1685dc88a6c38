//! Colours that people with colour blindness can tell apart, from the palettes of Okabe and Ito and of Paul Tol.

use std::fmt;

use itertools::Itertools;
use plotters::style::RGBColor;
use serde_with::SerializeDisplay;

use crate::case::Method;

/// For a light background, as in files and in print, and for a dark one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay)]
pub struct Colour {
    light: u32,
    dark: u32,
}

impl Colour {
    pub const BLUE: Self = Self { light: 0x0072b2, dark: 0x3d8fe0 };
    pub const VERMILION: Self = Self { light: 0xd55e00, dark: 0xf0722a };
    pub const GREEN: Self = Self { light: 0x009e73, dark: 0x1fb88c };
    pub const PINK: Self = Self { light: 0xcc79a7, dark: 0xe8a3c9 };
    pub const ORANGE: Self = Self { light: 0xe69f00, dark: 0xf2b630 };
    pub const SKY: Self = Self { light: 0x56b4e9, dark: 0x9ad8f7 };
    pub const INDIGO: Self = Self { light: 0x332288, dark: 0x9c8cf0 };
    pub const WINE: Self = Self { light: 0x882255, dark: 0xd1508c };
    pub const OLIVE: Self = Self { light: 0x999933, dark: 0xbcbc52 };
    pub const BROWN: Self = Self { light: 0x663a12, dark: 0xb98d66 };
    pub const GREY: Self = Self { light: 0x777777, dark: 0x9a9a9a };

    pub(super) const INK: Self = Self { light: 0x1c2430, dark: 0xe3e8ee };
    pub(super) const MUTED: Self = Self { light: 0x5b6673, dark: 0x9ba7b5 };
    pub(super) const GRID: Self = Self { light: 0xe4e8ec, dark: 0x2c3540 };
    pub(super) const SHADE: Self = Self { light: 0xfcecd0, dark: 0x3d3320 };

    const IN_TURN: [Self; 9] = {
        use Colour as C;
        [C::BLUE, C::VERMILION, C::GREEN, C::PINK, C::ORANGE, C::INDIGO, C::SKY, C::WINE, C::OLIVE]
    };

    /// For lines that are not methods. The tenth is the first again.
    pub fn nth(index: usize) -> Self {
        Self::IN_TURN[index % Self::IN_TURN.len()]
    }

    /// A method's colour on every page. Methods that share one never meet in a panel.
    pub fn of(method: Method) -> Self {
        match method {
            Method::ReadWrite => Self::BLUE,
            Method::Map => Self::VERMILION,
            Method::Copy => Self::GREEN,
            Method::Staged | Method::Kernel => Self::PINK,
            Method::MapParallel | Method::Fill => Self::ORANGE,
            Method::Create | Method::SvmFine | Method::ImageReadWrite => Self::SKY,
            Method::SvmCoarse | Method::Rect => Self::INDIGO,
            Method::ImportHost | Method::ImageMap | Method::Wake => Self::WINE,
            Method::ImportDmaBuf | Method::ImageCopy => Self::OLIVE,
            Method::ImportHardwareBuffer | Method::MemcpyParallel => Self::BROWN,
            Method::Memcpy => Self::GREY,
        }
    }

    pub(super) const fn rgb(self) -> RGBColor {
        let [_, red, green, blue] = self.light.to_be_bytes();
        RGBColor(red, green, blue)
    }

    /// CSS that makes a page's plots follow its theme. Plotters writes only the light colours.
    pub fn theme_rules() -> String {
        let all =
            Self::IN_TURN.into_iter().chain([Self::BROWN, Self::GREY, Self::INK, Self::MUTED, Self::GRID, Self::SHADE]);
        let rule =
            |(colour, property): (Self, _)| format!("[{property}='#{:06X}']{{{property}:{colour}}}", colour.light);
        all.cartesian_product(["fill", "stroke"]).map(rule).collect()
    }
}

/// As CSS writes it.
impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "light-dark(#{:06x},#{:06x})", self.light, self.dark)
    }
}
