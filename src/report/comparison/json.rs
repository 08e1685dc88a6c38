//! Everything, for scripts (docs/ci.md).

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::wording;
use crate::analysis::verdict::{Comparison, Evidence};

pub fn render(comparison: &Comparison) -> Result<String> {
    let run = |run: &&Evidence| {
        let device = &run.environment.setup.device;
        json!({
            "run": run.name,
            "label": run.environment.label,
            "device": device.name,
            "driver": device.driver_name(),
            "rounds": run.rounds(),
            "finished": run.environment.finished,
        })
    };
    Ok(serde_json::to_string_pretty(&json!({
        "verdict": comparison.verdict(),
        "conclusion": wording::conclusion(comparison),
        "old": comparison.old.iter().map(run).collect_vec(),
        "new": comparison.new.iter().map(run).collect_vec(),
        "differences": wording::differences(comparison),
        "warnings": wording::warnings(comparison),
        "unit": comparison.unit,
        "margin_percent": comparison.rules.margin,
        "series_with_wider_margin": comparison.widened,
        "must_detect_percent": comparison.rules.must_detect,
        "cases_judged": comparison.judged,
        "broken": comparison.broken,
        "slower": comparison.slower,
        "faster": comparison.faster,
        "host": comparison.host,
        "mended": comparison.mended,
        "not_compared": comparison.uncompared,
        "sensitivity": comparison.sensitivity,
    }))?)
}
