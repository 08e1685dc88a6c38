//! `frame --code`

use anyhow::{Context, Result};

use crate::{
    analysis::frame::Answer,
    case::frame::{Direction, Place},
    report::recipe::{Data, Memory, Pace, Program, Transfer, Way},
    store::FrameRun,
};

/// The best design as a C program.
pub fn code(run: &FrameRun, answer: &Answer) -> Result<String> {
    let (design, workload) =
        (answer.designs.first().context("there is no design to write code for")?.design, &run.workload);
    let [upload, download] = Direction::BOTH.map(|direction| {
        let (way, place) = (design.way(direction)?, workload.place(direction));
        let data = match place {
            Place::Array => Data::Array,
            Place::InPlace => Data::InPlace,
            Place::DmaBuf => Data::DmaBuf,
        };
        let memory = if way.wraps(place) { Memory::EachFrame } else { Memory::Kept };
        let way = Way { method: way.method, flag: way.flag, data, memory };
        Some(Transfer { way, sizes: workload.sizes(direction).to_vec() })
    });
    let pace = Some(Pace { fps: workload.fps, sets: design.buffers });
    Program { upload, download, pace, tuning: run.environment.setup.tuning }.text()
}
