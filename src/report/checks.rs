//! The results of `check`.

use itertools::Itertools;
use serde_json::json;

use crate::{
    case::{Grade, Graded},
    setup::Device,
    text::printable,
};

/// The columns are fixed, so that each line can be printed as its check ends.
pub fn line(check: &str, Graded { grade, note }: &Graded) -> String {
    format!("{grade:<13}  {check:<28}  {}", printable(note))
}

pub fn tally(results: &[(String, Graded)]) -> String {
    let grades = [
        (Grade::Pass, "passed"),
        (Grade::Warning, "with a warning"),
        (Grade::Fail, "failed"),
        (Grade::NotSupported, "not supported"),
    ];
    let count = |wanted| results.iter().filter(|(_, graded)| graded.grade == wanted).count();
    grades.iter().map(|&(grade, words)| format!("{} {words}", count(grade))).join(", ")
}

pub fn json(device: &Device, results: &[(String, Graded)]) -> serde_json::Result<String> {
    let checks =
        results.iter().map(|(name, graded)| json!({ "name": name, "status": graded.grade, "note": graded.note }));
    serde_json::to_string_pretty(
        &json!({ "device": device, "driver": device.driver_name(), "checks": checks.collect_vec() }),
    )
}
