//! The suites: which series, at which sizes.

use std::collections::BTreeSet;

use itertools::iproduct;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{
    Method, Series, Sizes,
    axes::{Named, named},
};
use crate::units::Bytes;

named! {
    Suite, "suite" { Quick, Standard, Full }
}

impl Suite {
    /// Each suite holds the smaller ones. `Full` holds every series there is.
    pub fn series(self) -> Vec<Series> {
        let mut all = BTreeSet::new();
        for &method in Method::VARIANTS {
            for &(_, jobs, flags, variants) in method.facts().series.iter().filter(|(suite, ..)| *suite <= self) {
                let combinations = iproduct!(jobs, flags, variants);
                all.extend(combinations.map(|(&job, &flag, &variant)| Series { job, method, flag, variant }));
            }
        }
        all.into_iter().collect()
    }

    pub fn has(self, method: Method) -> bool {
        method.facts().series.iter().any(|(suite, ..)| *suite <= self)
    }

    pub fn sizes(self) -> Sizes {
        match self {
            Self::Quick => Sizes::range(Bytes::kib(4), Bytes::mib(16), 2),
            Self::Standard => Sizes::range(Bytes::kib(4), Bytes::mib(32), 2),
            Self::Full => Sizes::range(Bytes(64), Bytes::mib(256), 4),
        }
    }
}
