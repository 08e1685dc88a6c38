//! Which series compete for a job, and which of two is simpler.

use std::collections::BTreeSet;

use crate::{
    analysis::summary::{Summary, measured_series},
    case::{Array, Flag, Job, Method, ProblemKind, Series, Variant},
};

/// The series that may be advised.
pub fn candidates(summary: &Summary) -> Vec<Series> {
    let broken = broken_ways(summary);
    let measured = measured_series(summary).into_iter();
    measured.filter(|&series| moves_a_buffer(series) && !broken.contains(&way(series))).collect()
}

pub fn way(series: Series) -> (Job, Method, Flag) {
    (series.job, series.method, series.flag)
}

/// Those that gave wrong data, at any size and in any variant.
pub fn broken_ways(summary: &Summary) -> BTreeSet<(Job, Method, Flag)> {
    let wrong = summary.iter().filter(|(_, result)| matches!(result, Err(p) if p.kind == ProblemKind::WrongData));
    wrong.map(|(case, _)| way(case.series)).collect()
}

/// Images, rectangles and fills do other work, so none can stand in for another method.
fn moves_a_buffer(series: Series) -> bool {
    use Method::{Fill, ImageCopy, ImageMap, ImageReadWrite, Rect};
    !matches!(series.job, Job::Host | Job::MapCall | Job::Launch)
        && !matches!(series.method, Fill | Rect | ImageReadWrite | ImageMap | ImageCopy)
}

/// Whether `series` does the work that `variant` stands for, with the same things on its clock.
pub fn does_the_work_of(series: Series, variant: Variant) -> bool {
    let options = series.variant.options();
    match variant {
        _ if series.variant == variant => true,
        // A write or a map into a new buffer only adds work to the same calls on a kept one.
        Variant::EndToEnd => options.fresh && !matches!(series.method, Method::ReadWrite | Method::Map),
        Variant::InPlace => options.in_place && !options.scalar,
        _ => false,
    }
}

pub fn is_pinned(series: Series) -> bool {
    series.variant.options().array == Array::Pinned
}

/// Simpler series have smaller keys. A pinned array takes a map and then a read or a write.
pub fn complexity(series: Series) -> (Method, bool, Flag, Variant) {
    let method = if is_pinned(series) { Method::Map } else { series.method };
    (method, is_pinned(series), series.flag, series.variant)
}

/// Whether it competes where the data is in the caller's own array, or where the caller works in place.
pub fn can_be_advised(series: Series) -> bool {
    moves_a_buffer(series) && [Variant::EndToEnd, Variant::InPlace].iter().any(|&v| does_the_work_of(series, v))
}
