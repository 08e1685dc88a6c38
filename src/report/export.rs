//! A run in the formats of services that track benchmarks. Both get times, since a bare map has no bandwidth.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    analysis::summary::{Figure, Summary},
    case::Case,
    text,
    units::Seconds,
};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    /// Bencher Metric Format, for `bencher run --adapter json_v0`
    Bencher,
    /// For `tool: customSmallerIsBetter`
    GithubActionBenchmark,
}

/// Cases without figures are left out, since neither format can say why.
pub fn render(summary: &Summary, driver: &str, format: Format) -> Result<String> {
    let figures = summary.iter().filter_map(|(&case, outcome)| Some((case, outcome.as_ref().ok()?)));
    let document = match format {
        Format::Bencher => figures.map(|(case, figure)| (case.to_string(), bencher(figure))).collect::<Value>(),
        Format::GithubActionBenchmark => figures.map(|(case, figure)| action(case, figure, driver)).collect(),
    };
    Ok(serde_json::to_string_pretty(&document)?)
}

/// <https://bencher.dev/bmf.json>. Bencher's own `latency` measure is in nanoseconds.
fn bencher(figure: &Figure) -> Value {
    let mut latency = json!({ "value": nanoseconds(figure.seconds) });
    if let Some((low, high)) = figure.interval {
        latency["lower_value"] = nanoseconds(low).into();
        latency["upper_value"] = nanoseconds(high).into();
    }
    json!({ "latency": latency })
}

fn action(case: Case, figure: &Figure, driver: &str) -> Value {
    let bandwidth = figure.bandwidth(case).map_or(String::new(), |bandwidth| format!("{bandwidth} GB/s, "));
    let extra = format!("{bandwidth}driver {}", text::printable(driver));
    let mut entry = json!({ "name": case, "unit": "ns", "value": nanoseconds(figure.seconds), "extra": extra });
    if let Some((low, high)) = figure.interval {
        entry["range"] = format!("± {:.0}", nanoseconds(high - low) / 2.0).into();
    }
    entry
}

fn nanoseconds(time: Seconds) -> f64 {
    time.0 * 1e9
}
