//! The sizes at which a series changed. Tests only flag a place; the range is the step that fits best there.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use statrs::statistics::Statistics;

/// Around each `flagged` range, the step that fits by least squares. `shifts` and `drift` have a value for each size,
/// and are positive in the direction of the change.
pub fn ranges(shifts: &[f64], drift: &[f64], margin: f64, flagged: &[Range<usize>]) -> Vec<Range<usize>> {
    // Not every series follows the machine. A GPU's own copies may not.
    let less_drift = shifts.iter().zip(drift).map(|(shift, drift)| shift - drift).collect_vec();
    let own = if misfit(&less_drift) < misfit(shifts) { &less_drift } else { shifts };
    let excess = own.iter().map(|shift| shift - margin).collect_vec();

    let mut ranges = Vec::<Range<usize>>::new();
    for place in flagged {
        let is_free = |sizes: &Range<usize>| !ranges.iter().any(|taken| overlap(taken, sizes));
        if is_free(place) {
            let around = all_ranges(shifts.len()).filter(|sizes| overlap(sizes, place) && is_free(sizes));
            // Whatever the drift hid, the change that is reported must be there in the times.
            let real = around.filter(|sizes| shifts[sizes.clone()].mean() > margin);
            let best = real.max_by(|a, b| fit(&excess[a.clone()]).total_cmp(&fit(&excess[b.clone()])));
            ranges.push(best.unwrap_or(place.clone()));
        }
    }
    let ascending = ranges.into_iter().sorted_by_key(|sizes| sizes.start);
    ascending.coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) }).collect()
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn all_ranges(count: usize) -> impl Iterator<Item = Range<usize>> {
    iproduct!(0..count, 1..=count).map(|(start, end)| start..end).filter(|sizes| !sizes.is_empty())
}

/// Its square is how much of the sum of squares a step over these values explains.
fn fit(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / (values.len() as f64).sqrt()
}

/// The sum of squares that the best single step leaves.
fn misfit(values: &[f64]) -> f64 {
    let best = all_ranges(values.len()).map(|sizes| fit(&values[sizes])).fold(0.0, f64::max);
    values.iter().map(|value| value * value).sum::<f64>() - best * best
}
