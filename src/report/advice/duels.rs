//! Map against read/write and against `clEnqueueCopyBuffer`.

use itertools::Itertools;

use crate::{
    analysis::advice::{Duel, Side, Stretch},
    case::{Job, Method},
    report::words::{calls, situation, size_range, times_range},
    units::Bytes,
};

pub fn row(duel: &Duel, size: Option<Bytes>) -> [String; 3] {
    let stretches = match size {
        Some(size) => duel.near(size).into_iter().collect(),
        None => duel.stretches.clone(),
    };
    [situation(duel.job, duel.variant), calls(duel.job, duel.rival), stretches.iter().map(outcome).join("; ")]
}

fn outcome(stretch: &Stretch) -> String {
    let inverse = stretch.factors.iter().map(|factor| factor.recip()).collect_vec();
    let outcome = match stretch.winner {
        Some(Side::Map) => format!("{} faster", times_range(&stretch.factors)),
        Some(Side::Rival) => format!("{} slower", times_range(&inverse)),
        None => "a tie".into(),
    };
    format!("{outcome} at {}", size_range(stretch.from, stretch.to))
}

/// A note for the rivals that map never met.
pub fn unanswered(duels: &[Duel]) -> Option<String> {
    let missing = [Method::ReadWrite, Method::Copy].into_iter().filter(|&m| duels.iter().all(|duel| duel.rival != m));
    let rivals = missing.map(|method| calls(Job::RoundTrip, method)).join(", or against ");
    (!rivals.is_empty()).then(|| {
        format!(
            "No answer for clEnqueueMapBuffer against {rivals}: that takes sound figures for both, from \
            clbandwidth run --method read-write,map,copy"
        )
    })
}
