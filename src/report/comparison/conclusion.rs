//! The sentences that follow a verdict's title.

use itertools::Itertools;

use super::{circumstances, lines};
use crate::{
    analysis::verdict::{Change, Comparison, Direction, Doubt, Measure, StatusChange, Unit},
    report::words::count,
};

pub fn conclusion(comparison: &Comparison) -> String {
    let doubts = comparison.doubts().into_iter().map(|it| doubt(comparison, &it));
    findings(comparison).chain(doubts).chain(limits(comparison)).chain(causes(comparison)).join(" ")
}

fn findings(comparison: &Comparison) -> impl Iterator<Item = String> {
    let Comparison { broken, lost, lost_cases, faults, .. } = comparison;
    let [slower, more_cpu, stalling] = Measure::ALL.map(|measure| count_series(&comparison.slower, measure));
    let faster = count_series(&comparison.faster, Measure::Time);
    let accepted = comparison.accepted.len() + comparison.accepted_losses.len() + comparison.accepted_lost_cases.len();
    let by_launch = comparison.slower.iter().any(|change| change.explained_by_launch);
    let sentences = [
        (!broken.is_empty()).then(|| format!("{} broke.", cases(broken))),
        (!faults.is_empty()).then(|| format!("Both sides have a fault in {}.", cases(faults))),
        (!lost.is_empty())
            .then(|| format!("The new side has lost {}.", lost.iter().map(|it| &it.description).join(", "))),
        (!lost_cases.is_empty()).then(|| format!("The new side no longer supports {}.", cases(lost_cases))),
        (!lost.is_empty() || !lost_cases.is_empty()).then(|| "If that is meant, add --accept NAME=lost.".into()),
        (slower > 0).then(|| format!("{slower} of {} series got slower.", comparison.sensitivity.len().max(slower))),
        by_launch.then(|| "A slower kernel launch explains the small sizes.".into()),
        (more_cpu > 0).then(|| format!("More CPU time goes into {more_cpu} series.")),
        (stalling > 0).then(|| format!("There are new stalls in {stalling} series.")),
        (accepted > 0).then(|| format!("Accepted: {}.", count(accepted, "known regression"))),
        (faster > 0).then(|| format!("{faster} series got faster.")),
    ];
    sentences.into_iter().flatten()
}

/// The cause, and what to do about it.
fn doubt(comparison: &Comparison, doubt: &Doubt) -> String {
    let coverage = &comparison.coverage;
    let less_noise = match comparison.unit {
        Unit::Pair => "add rounds or quiet the machine",
        Unit::Round | Unit::Run => "add rounds, quiet the machine or use `ab`",
    };
    match doubt {
        Doubt::Obstacle(obstacle) => format!("Speed was not judged: {}.", lines::obstacle(obstacle)),
        Doubt::MostLeftOut => {
            "Most series could not be judged: measure the old driver again with this clbandwidth.".into()
        }
        Doubt::Blind => {
            let (missing, noisy) = (coverage.missing.len(), coverage.noisy.len());
            let remedies = [
                (missing > 0).then(|| format!("{missing} lack figures on the new side: repeat the baseline's cases")),
                (noisy > 0).then(|| format!("{noisy} are too noisy: {less_noise}")),
            ];
            format!(
                "A slowdown of {} could hide in {} of the baseline's {} series ({}). Filters such as --method can leave them out.",
                comparison.rules.blind_limit(),
                missing + noisy,
                coverage.comparable(),
                remedies.into_iter().flatten().join("; ")
            )
        }
        Doubt::TooNoisy(limit) => {
            format!("A slowdown of {limit} could hide in {} series: {less_noise}.", comparison.too_noisy().len())
        }
        Doubt::NotAllCompared(limit) => format!("A slowdown of {limit} could hide in what was not compared."),
    }
}

/// What the verdict does not cover.
fn limits(comparison: &Comparison) -> impl Iterator<Item = String> {
    let Comparison { uncompared, coverage, .. } = comparison;
    let failing = uncompared.iter().filter(|change| change.new.is_finding()).cloned().collect_vec();
    let left_out = coverage.left_out.len();
    let sentences = [
        sensitivity(comparison).filter(|_| comparison.slower.is_empty()),
        (left_out > 0 && comparison.obstacle.is_none())
            .then(|| format!("Left out: {left_out} of {} series, whose method has changed.", coverage.baseline_series)),
        (!uncompared.is_empty()).then(|| format!("{} could not be compared.", cases(uncompared))),
        (!failing.is_empty()).then(|| format!("Among them, the new side has a fault in {}.", cases(&failing))),
        (comparison.judged > 0 && comparison.lacks_cpu_times())
            .then(|| "CPU time was not judged, since a run has more of it than its cores could give.".into()),
    ];
    sentences.into_iter().flatten()
}

fn sensitivity(comparison: &Comparison) -> Option<String> {
    let all = &comparison.sensitivity;
    let (worst, typical) = (all.first()?.percent, all[(all.len() - 1) / 2].percent);
    let start = format!("Could have missed slowdowns below {typical}");
    Some(if worst == typical { start + "." } else { format!("{start} (below {worst} in the noisiest series).") })
}

/// What else than the driver may be behind the figures.
fn causes(comparison: &Comparison) -> impl Iterator<Item = String> {
    let has_changed = !comparison.slower.is_empty() || !comparison.faster.is_empty();
    let of_machine = circumstances::machine_differences(comparison);
    let host_got =
        |direction| comparison.unit != Unit::Pair && comparison.host.iter().any(|change| change.direction == direction);
    let sentences = [
        host_got(Direction::Slower).then(|| {
            "The host itself got slower, so some slowing was put down to the machine; --whole-system counts it.".into()
        }),
        host_got(Direction::Faster).then(|| "The host itself got faster, which can hide a slowdown.".into()),
        (has_changed && !circumstances::warnings(comparison).is_empty()).then(|| "Mind the runs' warnings.".into()),
        (has_changed && !of_machine.is_empty())
            .then(|| format!("The cause need not be the driver: {}.", of_machine.join("; "))),
    ];
    sentences.into_iter().flatten()
}

fn count_series(changes: &[Change], measure: Measure) -> usize {
    changes.iter().filter(|change| change.measure == measure).map(|change| change.span.series).unique().count()
}

fn cases(changes: &[StatusChange]) -> String {
    count(changes.iter().map(|change| change.cases).sum(), "case")
}
