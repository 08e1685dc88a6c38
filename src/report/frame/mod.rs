//! What is shown of a run of `frame`.

mod charts;
mod code;
pub mod history;
mod json;
pub mod verdict;
mod words;

use std::path::PathBuf;

use anyhow::Result;
pub use code::code;
use itertools::Itertools;
pub use json::document;
use minijinja::{context, value::Serde};

use super::{
    page,
    run::{About, Extent},
    terminal,
    words::count,
};
use crate::{
    analysis::frame::Answer,
    case::{
        ProblemKind,
        frame::{Direction, Way},
    },
    store::{FrameRun, Out},
};

/// What `frame` ends with. Faults come first, and the conclusion last.
pub fn text(run: &FrameRun, answer: &Answer) -> String {
    let lacks_memory = answer.limits().into_iter().filter(|(_, problem)| problem.kind == ProblemKind::NoMemory);
    let problems = answer.findings().into_iter().chain(lacks_memory).map(words::problem).join("\n");
    let rows = answer.designs.iter().enumerate().map(|(rank, figures)| {
        let mark = if rank == 0 { ">" } else { "" };
        [mark.to_owned()].into_iter().chain(words::row(figures))
    });
    let table = (!answer.designs.is_empty()).then(|| terminal::table(&[&[""], &words::HEADER[..]].concat(), rows));
    let paragraphs = [
        about(run, answer).to_string(),
        problems,
        [words::workload(&run.workload)].into_iter().chain(table).join("\n"),
        words::notes(answer)
            .into_iter()
            .chain([words::conclusion(answer)])
            .map(|line| terminal::wrap(&line))
            .join("\n"),
    ];
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).join("\n\n")
}

/// Writes the plots and the page, and returns the page's path.
pub fn publish(out: &Out, run: &FrameRun, answer: &Answer) -> Result<PathBuf> {
    let about = about(run, answer);
    let charts = charts::all(answer, &about.subtitle());
    let problems = |problems: Vec<_>| Serde(problems.into_iter().map(words::problem).collect_vec());
    let content = context! {
        about => Serde(about),
        workload => words::workload(&run.workload),
        findings => problems(answer.findings()),
        limits => problems(answer.limits()),
        conclusion => words::conclusion(answer),
        holds_rate => answer.designs.first().is_some_and(|best| best.holds_rate),
        notes => Serde(words::notes(answer)),
        header => Serde(words::HEADER),
        rows => Serde(answer.designs.iter().map(words::row).collect_vec()),
        ways => Serde(ways(answer)),
        clocks => Serde(answer.designs.first().map(|best| words::clocks(answer, best.design))),
        code => Serde(code(run, answer).ok()),
    };
    page::write(&out.plots_at(&run.name, &run.folder), include_str!("../templates/frame.html"), &charts, content)
}

/// Each way that was weeded, with its time to upload and to download.
fn ways(answer: &Answer) -> Vec<[String; 3]> {
    let ways = Direction::BOTH.into_iter().flat_map(|direction| Way::candidates(answer.workload, direction));
    let times = ways.sorted().dedup().map(|way| (way, Direction::BOTH.map(|direction| answer.time_of(direction, way))));
    let rows = times.filter(|(_, times)| times.iter().any(Option::is_some)).map(|(way, times)| {
        let [upload, download] = times.map(|time| time.map_or("-".into(), |time| time.to_string()));
        [way.to_string(), upload, download]
    });
    rows.collect()
}

fn about(run: &FrameRun, answer: &Answer) -> About {
    let frames = answer.designs.iter().map(|figures| figures.frames()).sum();
    let has_wrong_data = answer.findings().iter().any(|(_, problem)| problem.kind == ProblemKind::WrongData);
    let incomplete = "its figures are from the frames that it has.".into();
    About::of(&run.environment, &run.name, Extent { size: count(frames, "paced frame"), has_wrong_data, incomplete })
}
