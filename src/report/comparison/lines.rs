//! One line for each thing that a comparison finds.

use itertools::Itertools;

use crate::{
    analysis::verdict::{CaseStatus, Change, FEWEST_ROUNDS, Loss, Measure, Obstacle, Span, StatusChange},
    case::Job,
    report::words::size_range,
};

/// A part of a range is named if it changed this many times as much as the whole.
const NOTABLE_PEAK: f64 = 1.5;

fn span(span: Span) -> String {
    format!("{}, {}", span.series, size_range(span.from_bytes, span.to_bytes))
}

/// `upload/map/alloc-host-ptr/plain, 1-32 MiB: 31% slower, 27-35%`
pub fn change(change: &Change) -> String {
    let Change { percent, percent_low, percent_high, measured_percent, peak_percent, peak_bytes, .. } = change;
    let what = match change.measure {
        Measure::Time => format!("{percent} {}", change.direction),
        Measure::Cpu => format!("{percent} more CPU time"),
        Measure::Stall => format!("stalls, which make a round's slowest transfer {percent} slower"),
    };
    let low = percent_low.to_string();
    let line = format!("{}: {what}, {}-{percent_high}", span(change.span), low.trim_end_matches('%'));
    let is_partly_machine =
        change.measure == Measure::Time && !(percent_low..=percent_high).contains(&measured_percent);
    let notes = [
        (peak_percent.0 > NOTABLE_PEAK * percent_high.0).then(|| format!("{peak_percent} at {peak_bytes}")),
        is_partly_machine.then(|| format!("{measured_percent} with the machine's own change")),
    ];
    let notes = notes.into_iter().flatten().join("; ");
    if notes.is_empty() { line } else { format!("{line} ({notes})") }
}

/// Those that the launch explains share one line, if the launch is among the changes.
pub fn changes(changes: &[Change]) -> Vec<String> {
    let has_launch = changes.iter().any(|change| change.span.series.job == Job::Launch);
    let (explained, others): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| has_launch && change.explained_by_launch);
    let together = explained.iter().map(|change| change.span.to_bytes).max().map(|largest| {
        let series = explained.iter().map(|change| change.span.series).unique().count();
        format!("the slower kernel launch also explains the small sizes of {series} series, up to {largest}")
    });
    others.into_iter().map(change).chain(together).collect()
}

pub fn status_change(change: &StatusChange) -> String {
    let what = match (change.old, change.new) {
        (CaseStatus::Ok, CaseStatus::Ok) => "too few rounds".into(),
        (old, new) if old == new && change.is_broken() => format!("was {old} after some good rounds, now in all"),
        (old, new) if old == new => format!("{old} on both sides"),
        (old, new) => format!("was {old}, now {new}"),
    };
    let note = change.note.iter().filter(|note| !note.is_empty()).map(|note| format!(" ({note})")).join("");
    format!("{}: {what}{note}", span(change.span))
}

pub fn loss(Loss { name, description, .. }: &Loss) -> String {
    if name == description { format!("{name} is gone") } else { format!("{name} is gone ({description})") }
}

/// What follows "speed was not judged:".
pub fn obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::OtherHardware { what, old, new } => {
            let [old, new] = [old, new].map(|fact| fact.as_deref().unwrap_or("unknown"));
            format!(
                "the runs are of other hardware ({what}: {old} against {new}). If it is the same, add --same-device"
            )
        }
        Obstacle::OtherRevision(old, new) => format!(
            "the runs have method revisions {old} and {new}, so clbandwidth itself measured differently. \
             Run both drivers with one version of it"
        ),
        Obstacle::OnlyOneOfAb => {
            "only one side was measured by `ab`, whose turns give other times than `run`. Measure both in one way"
                .into()
        }
        Obstacle::NothingInCommon => "no transfer has figures in both runs".into(),
        Obstacle::FewRounds => format!("each side needs at least {FEWEST_ROUNDS} rounds"),
    }
}
