//! What `run` and `cargo bench` end with.

use itertools::Itertools;

use super::{
    Advice, Question,
    bandwidths::bandwidths,
    notes::{self, Note},
    section::{Layout, Section},
    sections::ranges,
};
use crate::{
    analysis::{advice::Reservation, summary::summarise},
    case::Variant,
    report::run::{About, failures, limits},
    store::Run,
};

/// With the lines that name the run's files, it fits a terminal of 24.
const MOST_LINES: usize = 20;

/// How much is shown, most first.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    WithBandwidths,
    AllAnswers,
    OwnArrayOnly,
}

pub fn closing(run: &Run) -> String {
    let summary = summarise(&run.rows);
    let advice = Advice::new(&run.environment, &summary, &Question::default());
    let render = |detail| {
        let is_left_out = |variant| detail == Detail::OwnArrayOnly && variant == Variant::InPlace;
        let answers = advice.answers.iter().filter(|answer| !is_left_out(answer.variant)).collect_vec();
        // Ties are left to `advise`, and so is the note on those that are too noisy to tell.
        let reservations = answers.iter().flat_map(|answer| &answer.rows).flat_map(|row| row.reservations.clone());
        let reservations = reservations.filter(|&reservation| reservation != Reservation::TooNoisy);
        let mut notes = advice.zero_copy_note().into_iter().collect_vec();
        notes.extend(notes::on_reservations(reservations, "", &run.environment));
        notes.extend(advice.unmeasured.clone());
        let rest = if answers.len() < advice.answers.len() { "Work in place" } else { "More" };
        let rest = format!("{rest}, and your size in ms:");
        let more = [
            (rest.as_str(), "clbandwidth advise --upload 1080p:nv12 --download 640x640x3:f32"),
            ("At your frame rate:", "clbandwidth frame --upload 1080p:nv12 --download 640x640x3:f32 --fps 30"),
        ];
        notes.extend(more.map(|(text, command)| Note::new(text, Some(command.into()))));

        let about = [Some(About::new(run).to_string()), failures(&summary), limits(&summary)];
        let sections = [
            Some(Section::Quoted(about.iter().flatten().join("\n"))),
            bandwidths(&summary).filter(|_| detail == Detail::WithBandwidths),
            Some(ranges(&answers, |_| None)),
            Some(Section::Notes(notes)),
        ];
        Layout::Text.render(sections.into_iter().flatten())
    };

    // A run with nothing to choose between was made for its figures.
    let has_a_choice = advice.answers.iter().flat_map(|answer| &answer.rows).any(|row| !row.others.is_empty());
    let has_own_array = advice.answers.iter().any(|answer| answer.variant == Variant::EndToEnd);
    let least = match (has_a_choice, has_own_array) {
        (false, _) => Detail::WithBandwidths,
        (true, false) => Detail::AllAnswers,
        (true, true) => Detail::OwnArrayOnly,
    };
    let fuller = [Detail::WithBandwidths, Detail::AllAnswers].into_iter().take_while(|&detail| detail != least);
    let text = fuller.map(render).find(|text| text.lines().count() <= MOST_LINES).unwrap_or_else(|| render(least));
    format!("\n{text}")
}
