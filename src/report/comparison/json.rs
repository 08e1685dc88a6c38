//! Everything, for scripts (docs/regressions.md).

use itertools::Itertools;
use serde_json::{Value, json};

use super::{circumstances, conclusion::conclusion};
use crate::analysis::verdict::{Comparison, Evidence};

pub fn value(comparison: &Comparison) -> Value {
    json!({
        "verdict": comparison.verdict(),
        "conclusion": conclusion(comparison),
        "old": comparison.old.iter().map(|it| run(it)).collect_vec(),
        "new": comparison.new.iter().map(|it| run(it)).collect_vec(),
        "differences": circumstances::differences(comparison),
        "warnings": circumstances::warnings(comparison),
        "unit": comparison.unit,
        "margin_percent": comparison.rules.margin,
        // Version 0.1.0 had a wider margin for some series, and scripts may read this.
        "series_with_wider_margin": 0,
        "must_detect_percent": comparison.rules.must_detect,
        "cases_judged": comparison.judged,
        "broken": comparison.broken,
        "lost_features": comparison.lost,
        "lost_cases": comparison.lost_cases,
        "faults": comparison.faults,
        "slower": comparison.slower,
        "accepted": comparison.accepted,
        "accepted_lost_features": comparison.accepted_losses,
        "accepted_lost_cases": comparison.accepted_lost_cases,
        "faster": comparison.faster,
        "host": comparison.host,
        "mended": comparison.fixed,
        "not_compared": comparison.uncompared,
        "coverage": comparison.coverage,
        "sensitivity": comparison.sensitivity,
    })
}

pub fn run(run: &Evidence) -> Value {
    let device = &run.environment.setup.device;
    json!({
        "run": run.name,
        "label": run.environment.label,
        "device": device.name,
        "driver": device.driver_name(),
        "rounds": run.rounds(),
        "finished": run.environment.finished,
    })
}
