//! `frame --json`

use itertools::Itertools;
use serde_json::{Value, json};

use super::words;
use crate::{
    analysis::frame::{Answer, Figures},
    case::{Problem, frame::Design},
    store::FrameRun,
};

pub fn document(run: &FrameRun, answer: &Answer) -> Value {
    json!({
        "designs": answer.designs.iter().map(|figures| design(answer, figures)).collect_vec(),
        "findings": answer.findings().into_iter().map(finding).collect_vec(),
        "conclusion": words::conclusion(answer),
        "notes": words::notes(answer),
        "workload": run.workload,
        "run": run.name,
        "started": run.environment.started,
        "driver": run.environment.setup.device.driver_name(),
    })
}

fn design(answer: &Answer, figures: &Figures) -> Value {
    let Design { upload, download, buffers } = figures.design;
    json!({
        "upload": upload,
        "download": download,
        "buffers": buffers,
        "frames": figures.frames(),
        "late": figures.late,
        "p50_seconds": figures.p50,
        "p99_seconds": figures.p99,
        "worst_seconds": figures.worst,
        "cpu_seconds": figures.cpu,
        "most_fps": figures.most_fps,
        "holds_rate": figures.holds_rate,
        "clocks_mhz": answer.paced_clocks(figures.design),
    })
}

fn finding((Design { upload, download, buffers }, problem): (Design, &Problem)) -> Value {
    json!({ "upload": upload, "download": download, "buffers": buffers, "status": problem.kind, "note": problem.note })
}
