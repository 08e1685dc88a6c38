//! The sizes at which a series changed. Tests only flag a place; the range is the step that fits best there.

use std::ops::Range;

use itertools::Itertools;

/// Around each `flagged` range, surest first, the step that fits by least squares. `excess` is by how much each size's
/// shift exceeds the margin.
pub fn steps(excess: &[f64], flagged: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut totals = vec![0.0];
    excess.iter().enumerate().for_each(|(size, excess)| totals.push(totals[size] + excess));
    // Its square is how much of the sum of squares a step over these sizes explains.
    let fit = |sizes: &Range<usize>| (totals[sizes.end] - totals[sizes.start]) / (sizes.len() as f64).sqrt();

    let mut steps = Vec::<Range<usize>>::new();
    for place in flagged {
        if steps.iter().any(|taken| overlap(taken, place)) {
            continue;
        }
        let free_from = steps.iter().map(|taken| taken.end).filter(|&end| end <= place.start).max().unwrap_or(0);
        let free_to = steps.iter().map(|taken| taken.start).filter(|&start| start >= place.end).min();
        let free_to = free_to.unwrap_or(excess.len());
        // Each end moves in turn, since trying all pairs of ends takes too long for thousands of sizes.
        let mut best = place.clone();
        loop {
            let other_starts = (free_from..best.end.min(place.end)).map(|start| start..best.end);
            let other_ends = (best.start.max(place.start) + 1..=free_to).map(|end| best.start..end);
            match other_starts.chain(other_ends).max_by(|a, b| fit(a).total_cmp(&fit(b))) {
                Some(better) if fit(&better) > fit(&best) => best = better,
                _ => break,
            }
        }
        steps.push(best);
    }
    let ascending = steps.into_iter().sorted_by_key(|sizes| sizes.start);
    ascending.coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) }).collect()
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
