//! A run in the formats of services that track benchmarks. Both get times, since a bare map has no bandwidth.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    analysis::{frame::Answer, summary::Summary},
    text,
    units::{GbPerS, Seconds},
};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    /// Bencher Metric Format, for `bencher run --adapter json_v0`
    Bencher,
    /// For `tool: customSmallerIsBetter`
    GithubActionBenchmark,
}

/// One time to track.
pub struct Entry {
    name: String,
    seconds: Seconds,
    interval: Option<(Seconds, Seconds)>,
    bandwidth: Option<GbPerS>,
}

/// Cases without figures are left out, since neither format can say why.
pub fn of_cases(summary: &Summary) -> Vec<Entry> {
    let entries = summary.iter().filter_map(|(&case, outcome)| {
        let figure = outcome.as_ref().ok()?;
        let (seconds, interval, bandwidth) = (figure.seconds, figure.interval, figure.bandwidth(case));
        Some(Entry { name: case.to_string(), seconds, interval, bandwidth })
    });
    entries.collect()
}

/// The finalists differ from run to run, so the best design's times also stand under a name that does not.
pub fn of_frames(answer: &Answer) -> Vec<Entry> {
    let best = answer.designs.first().map(|best| ("frame/best".to_owned(), best));
    let designs = best.into_iter().chain(answer.designs.iter().map(|figures| (figures.design.to_string(), figures)));
    let entries = designs.flat_map(|(design, figures)| {
        [("p50", Some(figures.p50)), ("p99", figures.p99), ("cpu", Some(figures.cpu))].map(|(measure, seconds)| {
            Some(Entry { name: format!("{design}/{measure}"), seconds: seconds?, interval: None, bandwidth: None })
        })
    });
    entries.flatten().collect()
}

pub fn render(entries: &[Entry], driver: &str, format: Format) -> Result<String> {
    let document = match format {
        Format::Bencher => entries.iter().map(|entry| (entry.name.clone(), bencher(entry))).collect::<Value>(),
        Format::GithubActionBenchmark => entries.iter().map(|entry| action(entry, driver)).collect(),
    };
    Ok(serde_json::to_string_pretty(&document)?)
}

/// <https://bencher.dev/bmf.json>. Bencher's own `latency` measure is in nanoseconds.
fn bencher(entry: &Entry) -> Value {
    let mut latency = json!({ "value": nanoseconds(entry.seconds) });
    if let Some((low, high)) = entry.interval {
        latency["lower_value"] = nanoseconds(low).into();
        latency["upper_value"] = nanoseconds(high).into();
    }
    json!({ "latency": latency })
}

fn action(entry: &Entry, driver: &str) -> Value {
    let bandwidth = entry.bandwidth.map_or(String::new(), |bandwidth| format!("{bandwidth} GB/s, "));
    let extra = format!("{bandwidth}driver {}", text::printable(driver));
    let mut object = json!({ "name": entry.name, "unit": "ns", "value": nanoseconds(entry.seconds), "extra": extra });
    if let Some((low, high)) = entry.interval {
        object["range"] = format!("± {:.0}", nanoseconds(high - low) / 2.0).into();
    }
    object
}

fn nanoseconds(time: Seconds) -> f64 {
    time.0 * 1e9
}
