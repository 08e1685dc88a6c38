//! Times are compared only within one revision of a series, so that our own change is never blamed on a driver.

use std::collections::BTreeMap;

use super::{Flag, Job, Method, Series, Suite, Variant};

/// The revision of what all series share: the clock, the data and the rounds.
pub const METHOD_REVISION: u32 = 3;

/// That of a series which a run does not list.
pub const FIRST_REVISION: u32 = 1;

/// For each change to what some series do, the series that it touched. Add to the list, and never remove.
const CHANGES: [fn(Series) -> bool; 3] = [depends_on_malloc, downloads_by_a_blocking_read, uses_threads];

impl Series {
    pub fn revision(self) -> u32 {
        FIRST_REVISION + CHANGES.iter().filter(|touched| touched(self)).count() as u32
    }
}

/// What a new run records: the series that are past their first revision.
pub fn revisions() -> BTreeMap<Series, u32> {
    let all = Suite::Full.series().into_iter().map(|series| (series, series.revision()));
    all.filter(|&(_, revision)| revision != FIRST_REVISION).collect()
}

/// A driver may allocate for each new buffer, and for each map of a buffer that has no host pointer.
fn depends_on_malloc(series: Series) -> bool {
    use Method::{Copy, ImageCopy, ImageMap, Map, MapParallel};
    let stays_on_device = matches!(series.job, Job::OnDevice | Job::CrossDevice);
    let maps = matches!(series.method, Map | MapParallel | Copy | ImageMap | ImageCopy) && !stays_on_device;
    series.variant == Variant::Fresh || (maps && series.flag != Flag::UseHostPtr)
}

fn downloads_by_a_blocking_read(series: Series) -> bool {
    matches!(series.job, Job::Download | Job::RoundTrip)
        && matches!(series.method, Method::ReadWrite | Method::Rect | Method::ImageReadWrite)
        && !matches!(series.variant, Variant::Async | Variant::OutOfOrder | Variant::NonBlocking)
}

fn uses_threads(series: Series) -> bool {
    matches!(series.method, Method::Staged | Method::MapParallel)
}
