//! Sizes as people type them.

use std::{iter, ops::RangeInclusive, str::FromStr};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use bytesize::ByteSize;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::axes::{Named, named};
use crate::units::Bytes;

/// Kernels count 32-bit words in a `uint`.
pub const LARGEST_SIZE: Bytes = Bytes::gib(8);
const LONGEST_SIDE: u64 = 1 << 20;
const TIMES: [char; 3] = ['x', 'X', '×'];

named! {
    PixelFormat, "pixel format" { Gray, Nv12, Nv21, I420, Yuv420p, Yv12, Nv16, Yuyv, Uyvy, P010, Rgb, Bgr, Rgba, Bgra }
}

/// One plane of a frame, which has `bytes` for each block of `across` by `down` pixels.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plane {
    pub bytes: u64,
    pub across: u64,
    pub down: u64,
}

impl PixelFormat {
    /// Two planes of colour count as one of twice the bytes.
    pub fn planes(self) -> Vec<Plane> {
        let plane = |bytes, across, down| Plane { bytes, across, down };
        match self {
            Self::Gray => vec![plane(1, 1, 1)],
            Self::Nv12 | Self::Nv21 | Self::I420 | Self::Yuv420p | Self::Yv12 => vec![plane(1, 1, 1), plane(2, 2, 2)],
            Self::Nv16 | Self::Yuyv | Self::Uyvy => vec![plane(4, 2, 1)],
            Self::P010 => vec![plane(2, 1, 1), plane(4, 2, 2)],
            Self::Rgb | Self::Bgr => vec![plane(3, 1, 1)],
            Self::Rgba | Self::Bgra => vec![plane(4, 1, 1)],
        }
    }

    fn frame_bytes(self, (width, height): (u64, u64)) -> Bytes {
        let size = |plane: Plane| plane.bytes * width.div_ceil(plane.across) * height.div_ceil(plane.down);
        Bytes(self.planes().into_iter().map(size).sum())
    }
}

named! {
    Resolution, "resolution" {
        Vga,
        #[serde(rename = "720p")] #[strum(serialize = "720p")] Hd,
        #[serde(rename = "1080p")] #[strum(serialize = "1080p")] FullHd,
        #[serde(rename = "1440p")] #[strum(serialize = "1440p")] QuadHd,
        #[serde(rename = "2160p")] #[strum(serialize = "2160p")] UltraHd,
        #[serde(rename = "4k")] #[strum(serialize = "4k")] FourK,
        #[serde(rename = "8k")] #[strum(serialize = "8k")] EightK,
    }
}

impl Resolution {
    /// Width and height.
    pub fn pixels(self) -> (u64, u64) {
        match self {
            Self::Vga => (640, 480),
            Self::Hd => (1280, 720),
            Self::FullHd => (1920, 1080),
            Self::QuadHd => (2560, 1440),
            Self::UltraHd | Self::FourK => (3840, 2160),
            Self::EightK => (7680, 4320),
        }
    }
}

named! {
    /// What a tensor is made of.
    Element, "element type" { U8, I8, U16, I16, F16, Bf16, U32, I32, F32, U64, I64, F64 }
}

impl Element {
    pub fn bytes(self) -> u64 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

/// Reads `400`, `4k`, `4 KiB` or `8.3MB`. A lone `k`, `m` or `g` is binary.
pub fn parse_amount(text: &str) -> Result<Bytes> {
    let typed = text.trim().to_lowercase();
    ensure!(
        !typed.contains('.') || typed.ends_with(char::is_alphabetic),
        "{text:?} is no whole number of bytes: give it a unit, or leave out thousands separators"
    );
    let spelt = if typed.ends_with(['k', 'm', 'g', 't']) { typed + "ib" } else { typed };
    let amount: ByteSize = spelt
        .parse()
        .map_err(|_| anyhow!("{text:?} is no size. Write it like 400, 4KiB, 8.3MB, 1080p:nv12 or 640x640x3:f32"))?;
    ensure!(amount.0 > 0, "{text:?} is less than one byte");
    Ok(Bytes(amount.0))
}

/// Reads the size of one transfer: an amount, a frame such as `1080p:nv12`, or a tensor such as `640x640x3:f32`.
pub fn parse_size(text: &str) -> Result<Bytes> {
    let size = match text.split_once(':') {
        Some((shape, kind)) => parse_shaped(shape, kind).with_context(|| format!("{text:?} is no frame or tensor"))?,
        None if text.contains(TIMES) => {
            bail!("{text:?} lacks its pixel format or element type, as in 1920x1080:nv12 or 640x640x3:f32")
        }
        None => parse_amount(text)?,
    };
    ensure!(size <= LARGEST_SIZE, "{text:?} is above the limit of {LARGEST_SIZE} for one transfer");
    Ok(size)
}

/// Reads a comma-separated list of sizes, and keeps its order and its repeats.
pub fn parse_sizes(text: &str) -> Result<Vec<Bytes>> {
    list_items(text)?.map(parse_size).collect()
}

fn parse_shaped(shape: &str, kind: &str) -> Result<Bytes> {
    match (PixelFormat::parse(kind), Element::parse(kind)) {
        (Ok(format), _) => Ok(format.frame_bytes(parse_pixels(shape)?)),
        (_, Ok(element)) => Ok(Bytes(parse_lengths(shape)?.into_iter().fold(element.bytes(), u64::saturating_mul))),
        (Err(as_frame), Err(as_tensor)) => bail!("{as_frame}. {as_tensor}"),
    }
}

fn parse_pixels(shape: &str) -> Result<(u64, u64)> {
    if !shape.contains(TIMES) {
        return Ok(Resolution::parse(shape)?.pixels());
    }
    let pixels = parse_lengths(shape)?.into_iter().collect_tuple();
    let (width, height) = pixels.context("a pixel format goes with a width and a height, as in 1920x1080:rgb")?;
    ensure!(width.max(height) <= LONGEST_SIDE, "a side may have at most {LONGEST_SIDE} pixels");
    Ok((width, height))
}

fn parse_lengths(shape: &str) -> Result<Vec<u64>> {
    let length = |text: &str| {
        let length = text.trim().parse().ok().filter(|&length| length > 0);
        length.with_context(|| format!("{text:?} is not a whole number from 1 up"))
    };
    shape.split(TIMES).map(length).collect()
}

/// Distinct sizes, ascending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes(pub Vec<Bytes>);

impl Sizes {
    /// From `first` in steps of `factor`, with both ends.
    pub fn range(first: Bytes, last: Bytes, factor: u64) -> Self {
        let below = iter::successors(Some(first), |&size| Some(size * factor)).take_while(|&size| size < last);
        Self(below.chain([last]).collect())
    }
}

/// Reads [`SizeRanges`], and steps through them.
impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(text.parse::<SizeRanges>()?.by_doubling())
    }
}

/// A comma-separated list of sizes and ranges: `64,4KiB..1MiB`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SizeRanges(pub Vec<RangeInclusive<Bytes>>);

impl SizeRanges {
    pub fn by_doubling(&self) -> Sizes {
        let sizes = self.0.iter().flat_map(|range| Sizes::range(*range.start(), *range.end(), 2).0);
        Sizes(sizes.sorted().dedup().collect())
    }
}

impl FromStr for SizeRanges {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = |item: &str| {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let (first, last) = (parse_size(first)?, parse_size(last)?);
            ensure!(first <= last, "the range {item:?} runs backwards");
            Ok(first..=last)
        };
        list_items(text)?.map(range).try_collect().map(Self)
    }
}

fn list_items(text: &str) -> Result<impl Iterator<Item = &str>> {
    ensure!(
        !has_comma_in_a_number(text.trim()),
        "commas separate sizes, so {text:?} is ambiguous: write one size as 65536 or 8.3MB, and two as 65B,536B"
    );
    Ok(text.split(',').map(str::trim))
}

/// `1,000,003`, `65,536` and `8,3MB` are likelier to be one size than several. `64,400`, `64,512` and `64,4KiB` are not.
fn has_comma_in_a_number(text: &str) -> bool {
    let is = |pattern| Regex::new(pattern).expect("a valid pattern").is_match(text);
    let has_leading_zero = is(r"(^|,)\s*0[0-9]");
    let has_decimal_comma = is(r"^[0-9],[0-9]+ ?[MmGg][A-Za-z]*$");
    let is_grouped = is(r"^[0-9]{1,3}(,[0-9]{3})+$");
    has_leading_zero || has_decimal_comma || (is_grouped && !is_plainly_a_list(text))
}

/// For groups of three digits. They must rise, and either be powers of two or not add up to a whole number of KiB.
fn is_plainly_a_list(text: &str) -> bool {
    let groups = text.split(',').filter_map(|group| group.parse::<u64>().ok()).collect_vec();
    let is_whole_kib = groups.iter().fold(0, |number, group| (number * 1000 + group) % 1024) == 0;
    groups.is_sorted() && (groups.iter().all(|group| group.is_power_of_two()) || !is_whole_kib)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{one_of, seeded};

    #[test]
    fn a_resolution_has_a_name_only_before_a_pixel_format() {
        let sizes = parse_sizes("1080p:nv12, 4K:RGBA,4k,640x640x3:f32,1000:f16,4k").unwrap();
        assert_eq!(sizes, [3_110_400, 33_177_600, 4096, 4_915_200, 2000, 4096].map(Bytes));
        for wrong in ["1080p", "4k:f32", "640x640x3:rgb", "640x0:u8", "640x640x3", "99999999999x99999999999:f64"] {
            assert!(parse_size(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn rising_powers_of_two_are_a_list() {
        for sizes in [1, 2, 4, 8, 16, 32, 64, 128, 256, 512].into_iter().powerset().skip(1) {
            let typed = sizes.iter().join(",");
            assert_eq!(parse_sizes(&typed).unwrap(), sizes.into_iter().map(Bytes).collect_vec());
        }
        for one_number in ["65,536", "8,192", "1,024", "524,288", "1,048,576"] {
            assert!(parse_sizes(one_number).is_err(), "{one_number}");
        }
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_tensor_has_the_product_of_its_lengths(
            lengths in prop::collection::vec(1..100_u64, 1..5),
            element in one_of::<Element>(),
        ) {
            let bits: u64 = element.name().trim_start_matches(char::is_alphabetic).parse().unwrap();
            let size = parse_size(&format!("{}:{element}", lengths.iter().join("x"))).unwrap();
            prop_assert_eq!(size, Bytes(lengths.iter().product::<u64>() * bits / 8));
        }
    }
}
