//! At which sizes one way of moving data is faster than another. Real differences come in ranges of sizes, and noise
//! does not: so each size must pay for its own noise, and each change of series costs more.

use std::ops::Range;

use itertools::Itertools;
use statrs::statistics::{Data, Median};

use super::ratio::{Ratio, WORTHWHILE};
use crate::{analysis::summary::Figure, case::Series};

/// For each size of a contest, the series that is used there and its figure.
pub type Path<'a> = Vec<Option<(Series, &'a Figure)>>;

/// For each size, whether `challenger` is shown to be faster than `holder`.
pub fn leads(challenger: &Path, holder: &Path) -> Vec<bool> {
    let pair = |at: usize| Some((holder[at]?.1, challenger[at]?.1));
    let ratios = (0..holder.len()).map(|at| Ratio::of(pair(at))).collect_vec();
    let usual_error = Data::new(ratios.iter().flatten().map(|ratio| ratio.error).collect_vec()).median();
    // The more sizes there are, the more chances noise has to look like a lead.
    let errors_for_a_change = 0.75 * (holder.len() as f64).ln();
    let steps = (0..holder.len()).map(|at| {
        let error = ratios[at].map_or(0.0, |ratio| ratio.error.max(usual_error));
        Step {
            series: [holder[at], challenger[at]].map(|used| used.map(|(series, _)| series)),
            gain: ratios[at].map_or(f64::NEG_INFINITY, |ratio| ratio.estimate.ln() - error.max(WORTHWHILE.ln())),
            change: errors_for_a_change * error,
            is_clear: ratios[at].is_some_and(Ratio::is_clear),
        }
    });
    let steps = steps.collect_vec();

    let mut leads = vec![false; steps.len()];
    for (_, sizes) in ranges(most_gainful(&steps).into_iter()).filter(|(taken, _)| *taken) {
        let sizes =
            sizes.start + doubtful(steps[sizes.clone()].iter())..sizes.end - doubtful(steps[sizes].iter().rev());
        leads[sizes.clone()].fill(Ratio::of(sizes.filter_map(pair)).is_some_and(Ratio::is_clear));
    }
    leads
}

/// How many sizes at one end of a lead only ride on its clear part. A single size is within the doubt of any crossover.
fn doubtful<'a>(inwards: impl Iterator<Item = &'a Step> + Clone) -> usize {
    let count = inwards.clone().position(|step| step.is_clear).unwrap_or(0);
    let fringe = inwards.take(count).collect_vec();
    if count > 1 && fringe.iter().map(|step| step.gain).sum::<f64>() < fringe[0].change { count } else { 0 }
}

/// Each stretch of equal values, with its indices.
pub fn ranges<T: PartialEq>(values: impl Iterator<Item = T>) -> impl Iterator<Item = (T, Range<usize>)> {
    values.dedup_with_count().scan(0, |end, (count, value)| {
        *end += count;
        Some((value, *end - count..*end))
    })
}

/// One size. Gains and costs are logarithms of time.
struct Step {
    /// The holder's, then the challenger's.
    series: [Option<Series>; 2],
    /// Of taking the challenger here.
    gain: f64,
    /// The cost of coming to this size with another series.
    change: f64,
    /// Whether this size alone shows the lead.
    is_clear: bool,
}

/// Where to take the challenger for the largest sum of gains less costs (Viterbi's algorithm). The holder is taken to
/// hold beyond both ends, so that a lead never spreads to an end for free.
fn most_gainful(steps: &[Step]) -> Vec<bool> {
    let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return Vec::new() };
    let mut scores = [0.0, first.gain - first.change];
    let mut came_from = Vec::new();
    for (before, step) in steps.iter().tuple_windows() {
        let ways = [0, 1].map(|now| {
            let change = |then: usize| if before.series[then] == step.series[now] { 0.0 } else { step.change };
            let [held, taken] = [0, 1].map(|then| scores[then] - change(then));
            (held.max(taken), taken > held)
        });
        scores = [ways[0].0, ways[1].0 + step.gain];
        came_from.push(ways.map(|(_, taken)| taken));
    }
    let mut taken = vec![scores[1] - last.change > scores[0]];
    for way in came_from.iter().rev() {
        taken.push(way[usize::from(taken[taken.len() - 1])]);
    }
    taken.reverse();
    taken
}
