//! How well one run's advice holds in other runs.

use clbandwidth::{
    analysis::{
        advice::{Contest, Question},
        summary::figure,
        verdict::Evidence,
    },
    case::Case,
};
use itertools::Itertools;
use statrs::statistics::Statistics;

const RUNS: usize = 5;
const NEAR_THE_BEST: f64 = 1.10;

pub fn describe(runs: &[Evidence]) -> Option<String> {
    let shares = runs.windows(RUNS).map(|group| {
        let outcomes = (0..RUNS).flat_map(|adviser| outcomes(group, adviser)).collect_vec();
        100.0 * outcomes.iter().map(|&is_near| f64::from(is_near)).mean()
    });
    let (least, most) = shares.minmax().into_option()?;
    Some(format!(
        "In any {RUNS} runs in a row, what one advises is within 10% of the best over the others, \
         for {least:.1}% to {most:.1}% of jobs and sizes."
    ))
}

/// For each size of each question that `advise` answers by default, whether the advice is near the best.
fn outcomes(group: &[Evidence], adviser: usize) -> Vec<bool> {
    let others = group.iter().enumerate().filter(|&(index, _)| index != adviser).map(|(_, run)| run).collect_vec();
    let pooled = |case: Case| {
        let times = others.iter().filter_map(|run| Some(figure(&run.summary, case)?.seconds.0));
        times.geometric_mean()
    };
    let mut outcomes = Vec::new();
    for contest in Question::default().select(&Contest::all(&group[adviser].summary)) {
        for &size in &contest.sizes {
            let best = contest.rivals.iter().map(|rival| pooled(rival.at(size))).fold(f64::INFINITY, f64::min);
            outcomes.push(pooled(contest.choice_at(size).series.at(size)) <= NEAR_THE_BEST * best);
        }
    }
    outcomes
}
