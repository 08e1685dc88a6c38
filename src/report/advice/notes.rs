//! Reservations in words, each with the command that would remove it.

use std::fmt;

use itertools::Itertools;
use serde_with::SerializeDisplay;
use strum::IntoDiscriminant;

use crate::{
    analysis::advice::{Reservation, SlowLoop},
    case::Method,
    report::words::{method_name, times},
    store::{Environment, MOST_ROUNDS},
};

/// This many times the rounds halves an interval.
const MORE_ROUNDS: u32 = 4;
const FEWEST_SUGGESTED: u32 = 10;

#[derive(Clone, PartialEq, Eq, Hash, SerializeDisplay)]
pub struct Note {
    pub text: String,
    pub command: Option<String>,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", [&self.text].into_iter().chain(&self.command).join(" "))
    }
}

impl Note {
    pub fn new(text: impl Into<String>, command: Option<String>) -> Self {
        Self { text: text.into(), command }
    }
}

/// Each kind is told once. `sizes` are those that were asked about, as `--sizes` takes them.
pub fn on_reservations(
    reservations: impl IntoIterator<Item = Reservation>,
    sizes: &str,
    environment: &Environment,
) -> Vec<Note> {
    let reservations = reservations.into_iter().collect_vec();
    let slow_loops = reservations.iter().filter_map(|reservation| match reservation {
        Reservation::SlowLoop(slow) => Some(*slow),
        _ => None,
    });
    let slow_loops = slow_loops.collect_vec();
    let run = |options: &str| Some(format!("clbandwidth run {options}").trim_end().to_owned());
    let at_sizes = if sizes.is_empty() { String::new() } else { format!("--sizes {sizes}") };
    let rounds = environment.rounds.saturating_mul(MORE_ROUNDS).clamp(FEWEST_SUGGESTED, MOST_ROUNDS);
    let note = |reservation: &Reservation| match reservation {
        Reservation::BrokenBaseline => {
            Note::new("Plain read/write gave wrong data, so no gain over it is quoted. Do not rely on it.", None)
        }
        Reservation::SlowLoop(_) => Note::new(on_slow_loops(&slow_loops), None),
        Reservation::Extrapolated => Note::new("A size lies outside what was measured. Measure it:", run(&at_sizes)),
        Reservation::LoopNotMeasured => {
            Note::new("In place holds for wide loads only: an ordinary loop may be far slower. To see:", run(""))
        }
        Reservation::NonBlockingBaseline => {
            Note::new("≤: a blocking read may beat this older run's non-blocking one. To see:", run(""))
        }
        Reservation::HandOverOnly => Note::new(
            "This is the hand-over alone, which can leave a kernel to pay. To count that too:",
            run("--variant end-to-end,in-place"),
        ),
        Reservation::TooNoisy => {
            Note::new("To settle what is too noisy:", run(&format!("--rounds {rounds} {at_sizes}")))
        }
    };
    reservations.iter().sorted_by_key(|reservation| reservation.discriminant()).map(note).unique().collect()
}

fn on_slow_loops(slow_loops: &[SlowLoop]) -> String {
    let methods = slow_loops.iter().map(|slow| method_name(slow.series)).unique().join(", ");
    let worst = slow_loops.iter().map(|slow| slow.factor).fold(1.0, f64::max);
    format!(
        "An ordinary loop over mapped memory takes up to {} as long as with plain read/write: it seems to be \
         uncached. Such memory is not advised for working in place ({methods}).",
        times(worst)
    )
}

pub fn on_unmeasured(methods: &[Method]) -> Option<Note> {
    let calls = methods.iter().map(|&method| match method {
        Method::ReadWrite => "read/write",
        _ => method.facts().calls[0],
    });
    let text = format!("Not measured for this: {}. To add:", { calls }.unique().join(", "));
    (!methods.is_empty()).then(|| Note::new(text, Some("clbandwidth run".into())))
}
