//! What the old driver could do and the new one cannot, by what the runs recorded of their devices.

use std::iter::zip;

use itertools::{Itertools, iproduct};
use serde::Serialize;
use strum::VariantArray;

use super::Evidence;
use crate::{
    case::{Feature, Series},
    setup::Setup,
};

const DMA_HEAP: &str = "dma-heap";
const IMPORTS: &[Feature] = &[Feature::ImportHost, Feature::ImportDmaBuf, Feature::ImportHardwareBuffer];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Loss {
    /// As `--accept` takes it.
    pub name: String,
    pub description: String,
    /// The series that need this cannot run without what was lost.
    #[serde(skip)]
    feature: Option<Feature>,
}

impl Loss {
    /// What any old run had, and any new run lacks.
    pub(super) fn all(old: &[&Evidence], new: &[&Evidence]) -> Vec<Self> {
        iproduct!(old, new).flat_map(|(old, new)| Self::between(old, new)).unique().collect()
    }

    pub(super) fn between(old: &Evidence, new: &Evidence) -> Vec<Self> {
        let [old, new] = [&old.environment.setup, &new.environment.setup];
        let remaining = capabilities(new);
        let heap = old.lost_dma_heap(new).map(|heap| Self {
            name: DMA_HEAP.into(),
            description: format!("the DMA heap {heap}"),
            feature: Some(Feature::ImportDmaBuf),
        });
        capabilities(old).into_iter().filter(|it| !remaining.contains(it)).chain(heap).collect()
    }

    /// Whether the series cannot run without it.
    pub fn stops(&self, series: Series) -> bool {
        series.needs().any(|needed| Some(needed) == self.feature)
    }

    /// Whether someone who cares for this series cares for the loss. An import extension that no series uses concerns
    /// those who import.
    pub(super) fn concerns(&self, series: Series) -> bool {
        self.stops(series) || (self.feature.is_none() && series.needs().any(|needed| IMPORTS.contains(&needed)))
    }
}

/// Whether the device offers clearly less memory than it did. Some drivers report a little more or less at each start.
pub(super) fn has_less_memory(old: &[&Evidence], new: &[&Evidence]) -> bool {
    let limits =
        |run: &Evidence| [run.environment.setup.device.global_memory, run.environment.setup.device.largest_buffer];
    iproduct!(old, new).flat_map(|(old, new)| zip(limits(old), limits(new))).any(|(old, new)| new < old / 10 * 9)
}

/// The names of all that this set-up could lose.
pub fn names(setup: &Setup) -> impl Iterator<Item = String> {
    let heap = Feature::ImportDmaBuf.is_in(&setup.device).then(|| DMA_HEAP.into());
    capabilities(setup).into_iter().map(|it| it.name).chain(heap)
}

/// Each as it would be reported if it were lost.
fn capabilities(setup: &Setup) -> Vec<Loss> {
    let features = Feature::VARIANTS.iter().filter(|feature| feature.is_in(&setup.device)).map(|&feature| Loss {
        name: name(feature).into(),
        description: feature.to_string(),
        feature: Some(feature),
    });
    let is_feature = |extension: &str| IMPORTS.iter().any(|feature| feature.to_string() == extension);
    let others = setup.device.import_extensions.iter().filter(|extension| !is_feature(extension));
    let others =
        others.map(|extension| Loss { name: extension.clone(), description: extension.clone(), feature: None });
    features.chain(others).collect()
}

fn name(feature: Feature) -> &'static str {
    match feature {
        Feature::Images => "images",
        Feature::SvmCoarse => "svm-coarse",
        Feature::SvmFine => "svm-fine",
        Feature::ImportHost => "import-host",
        Feature::ImportDmaBuf => "import-dma-buf",
        Feature::ImportHardwareBuffer => "import-hardware-buffer",
        Feature::OutOfOrder => "out-of-order",
        Feature::Profiling => "profiling",
    }
}
