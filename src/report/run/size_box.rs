//! What the page's box for a size needs: the answer for every size, and how sizes are spelt.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    analysis::summary::Summary,
    case::{Element, LARGEST_SIZE, Named, PixelFormat, Plane, Resolution, parse_amount},
    report::advice::Lookup,
    store::Run,
    units::Bytes,
};

const UNITS: [&str; 14] = ["", "b", "k", "kb", "ki", "kib", "m", "mb", "mi", "mib", "g", "gb", "gi", "gib"];

#[derive(Serialize)]
pub struct SizeBox {
    #[serde(flatten)]
    lookup: Lookup,
    spellings: Spellings,
    limit: String,
}

/// The tables by which `sizes.js` reads a size.
#[derive(Serialize)]
struct Spellings {
    units: BTreeMap<&'static str, Bytes>,
    resolutions: BTreeMap<&'static str, (u64, u64)>,
    formats: BTreeMap<&'static str, Vec<Plane>>,
    elements: BTreeMap<&'static str, u64>,
}

impl SizeBox {
    pub fn new(run: &Run, summary: &Summary) -> Self {
        let spellings = Spellings {
            units: UNITS.iter().filter_map(|&unit| Some((unit, parse_amount(&format!("1{unit}")).ok()?))).collect(),
            resolutions: by_name(Resolution::pixels),
            formats: by_name(PixelFormat::planes),
            elements: by_name(Element::bytes),
        };
        Self { lookup: Lookup::new(run, summary), spellings, limit: LARGEST_SIZE.to_string() }
    }
}

fn by_name<T: Named, V>(value: fn(T) -> V) -> BTreeMap<&'static str, V> {
    T::VARIANTS.iter().map(|&item| (item.name(), value(item))).collect()
}
