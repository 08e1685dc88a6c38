//! Colours that people with colour blindness can tell apart, from the palettes of Okabe and Ito and of Paul Tol.

use std::fmt;

use plotters::style::RGBColor;
use serde_with::SerializeDisplay;

use crate::case::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay)]
pub struct Colour(u32);

impl Colour {
    pub const BLUE: Self = Self(0x0072b2);
    pub const VERMILION: Self = Self(0xd55e00);
    pub const GREEN: Self = Self(0x009e73);
    pub const PINK: Self = Self(0xcc79a7);
    pub const ORANGE: Self = Self(0xe69f00);
    pub const SKY: Self = Self(0x56b4e9);
    pub const INDIGO: Self = Self(0x332288);
    pub const WINE: Self = Self(0x882255);
    pub const OLIVE: Self = Self(0x999933);
    pub const GREY: Self = Self(0x777777);

    /// For lines that are not methods. The tenth is the first again.
    pub fn nth(index: usize) -> Self {
        use Colour as C;
        let all = [C::BLUE, C::VERMILION, C::GREEN, C::PINK, C::ORANGE, C::INDIGO, C::SKY, C::WINE, C::OLIVE];
        all[index % all.len()]
    }

    /// A method's colour in every plot. Methods that share one never meet in a chart.
    pub fn of(method: Method) -> Self {
        match method {
            Method::ReadWrite => Self::BLUE,
            Method::Map => Self::VERMILION,
            Method::Copy => Self::GREEN,
            Method::Staged | Method::Kernel => Self::PINK,
            Method::MapParallel | Method::Fill => Self::ORANGE,
            Method::Create | Method::SvmFine | Method::ImageReadWrite => Self::SKY,
            Method::SvmCoarse | Method::Rect => Self::INDIGO,
            Method::ImportHost | Method::ImageMap => Self::WINE,
            Method::ImportDmaBuf | Method::ImageCopy => Self::OLIVE,
            Method::ImportHardwareBuffer => Self::INDIGO,
            Method::Memcpy | Method::MemcpyParallel | Method::Wake => Self::GREY,
        }
    }

    pub(super) const fn rgb(self) -> RGBColor {
        let [_, red, green, blue] = self.0.to_be_bytes();
        RGBColor(red, green, blue)
    }
}

/// As CSS writes it.
impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
