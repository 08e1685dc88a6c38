//! Sizes as people type them.

use std::{iter, str::FromStr};

use anyhow::{Context, Error, Result, anyhow, ensure};
use bytesize::ByteSize;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::axes::{Named, named};
use crate::units::Bytes;

/// Kernels count 32-bit words in a `uint`.
pub const LARGEST_SIZE: Bytes = Bytes::gib(8);

named! {
    PixelFormat, "pixel format" { Gray, Nv12, Nv21, I420, Yuv420p, Yv12, Nv16, Yuyv, Uyvy, P010, Rgb, Bgr, Rgba, Bgra }
}

impl PixelFormat {
    fn frame_bytes(self, width: u64, height: u64) -> u64 {
        let pixels = width * height;
        let yuv420 = pixels + 2 * width.div_ceil(2) * height.div_ceil(2);
        match self {
            Self::Gray => pixels,
            Self::Nv12 | Self::Nv21 | Self::I420 | Self::Yuv420p | Self::Yv12 => yuv420,
            Self::Nv16 | Self::Yuyv | Self::Uyvy => 4 * width.div_ceil(2) * height,
            Self::P010 => 2 * yuv420,
            Self::Rgb | Self::Bgr => 3 * pixels,
            Self::Rgba | Self::Bgra => 4 * pixels,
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
    let amount: ByteSize =
        spelt.parse().map_err(|_| anyhow!("{text:?} is no size. Write it like 400, 4KiB, 8.3MB or 1920x1080:nv12"))?;
    ensure!(amount.0 > 0, "{text:?} is less than one byte");
    Ok(Bytes(amount.0))
}

/// Reads the size of one transfer: an amount, or a frame such as `1920x1080:nv12`.
pub fn parse_size(text: &str) -> Result<Bytes> {
    let size = match text.split_once(['x', 'X', '×']) {
        Some((width, rest)) => parse_frame(width, rest).with_context(|| format!("{text:?} is no frame size"))?,
        None => parse_amount(text)?,
    };
    ensure!(size <= LARGEST_SIZE, "{text:?} is above the limit of {LARGEST_SIZE} for one transfer");
    Ok(size)
}

fn parse_frame(width: &str, rest: &str) -> Result<Bytes> {
    let (height, format) = rest.split_once(':').context("add its pixel format, as in 1920x1080:nv12")?;
    let side = |text: &str| {
        let pixels = text.trim().parse().ok().filter(|pixels| (1..=1 << 20).contains(pixels));
        pixels.with_context(|| format!("{text:?} is not a number of pixels from 1 to 1048576"))
    };
    Ok(Bytes(PixelFormat::parse(format)?.frame_bytes(side(width)?, side(height)?)))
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

/// Reads a comma-separated list of sizes and doubling ranges: `64,4KiB..1MiB`.
impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(
            !has_comma_in_a_number(text),
            "commas separate sizes, so {text:?} is ambiguous: write one size as 65536 or 8.3MB, and two as 65B,536B"
        );
        let mut sizes = Vec::new();
        for item in text.split(',').map(str::trim) {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let (first, last) = (parse_size(first)?, parse_size(last)?);
            ensure!(first <= last, "the range {item:?} runs backwards");
            sizes.extend(Self::range(first, last, 2).0);
        }
        Ok(Self(sizes.into_iter().sorted().dedup().collect()))
    }
}

/// `1,000,003`, `65,536` and `8,3MB` are likelier to be one size than several. `64,400` and `64,4KiB` are not.
fn has_comma_in_a_number(text: &str) -> bool {
    let is = |pattern| Regex::new(pattern).expect("a valid pattern").is_match(text.trim());
    let groups = || text.trim().split(',').filter_map(|group| group.parse::<u64>().ok());
    let whole_kib = || groups().fold(0, |number, group| (number * 1000 + group) % 1024) == 0;
    is(r"(^|,)\s*0[0-9]")
        || is(r"^[0-9],[0-9]+ ?[MmGg][A-Za-z]*$")
        || (is(r"^[0-9]{1,3}(,[0-9]{3})+$") && (whole_kib() || !groups().is_sorted()))
}
