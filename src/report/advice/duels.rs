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

/// A note for the calls that map never met in these jobs.
pub fn unanswered(duels: &[Duel], jobs: impl Iterator<Item = Job>) -> Option<String> {
    let wanted = jobs.cartesian_product([Method::ReadWrite, Method::Copy]);
    let missing = wanted.filter(|&wanted| duels.iter().all(|duel| (duel.job, duel.rival) != wanted));
    let rivals = missing.map(|(job, rival)| calls(job, rival)).unique().join(" or ");
    (!rivals.is_empty()).then(|| {
        format!(
            "Map against {rivals} lacks sound figures. To measure them: clbandwidth run --method read-write,map,copy"
        )
    })
}
