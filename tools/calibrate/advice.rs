//! How well one run's advice holds in other runs.

use clbandwidth::{
    analysis::{advice::Contest, verdict::Evidence},
    case::Case,
};
use itertools::Itertools;
use statrs::statistics::Statistics;

const RUNS: usize = 5;
const NEAR_THE_BEST: f64 = 1.15;

pub fn describe(runs: &[Evidence]) -> Option<String> {
    let shares = runs.windows(RUNS).map(|group| {
        let outcomes = (0..RUNS).flat_map(|adviser| outcomes(group, adviser)).collect_vec();
        100 * outcomes.iter().filter(|&&is_near| is_near).count() / outcomes.len()
    });
    let (least, most) = shares.minmax().into_option()?;
    Some(format!(
        "In any {RUNS} runs in a row, what one advises is within 15% of the best over the others, \
         for {least}% to {most}% of jobs, variants and sizes."
    ))
}

/// For each size of each contest with something to choose, whether the advice is near the best.
fn outcomes(group: &[Evidence], adviser: usize) -> Vec<bool> {
    let others = group.iter().enumerate().filter(|&(index, _)| index != adviser).map(|(_, run)| run).collect_vec();
    let pooled = |case: Case| others.iter().filter_map(|run| Some(run.figure(case)?.seconds.0)).geometric_mean();
    let mut outcomes = Vec::new();
    for contest in Contest::all(&group[adviser].summary).iter().filter(|contest| contest.rivals.len() > 1) {
        for choice in contest.choices() {
            for &size in contest.sizes.iter().filter(|size| (choice.from..=choice.to).contains(size)) {
                let best = Statistics::min(contest.rivals.iter().map(|rival| pooled(rival.at(size))));
                outcomes.push(pooled(choice.series.at(size)) <= NEAR_THE_BEST * best);
            }
        }
    }
    outcomes
}
