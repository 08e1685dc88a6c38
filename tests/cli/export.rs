//! `export`.

use clbandwidth::units::Bytes;
use serde_json::Value;

use crate::{
    invented::{Invented, MAP},
    support::{Exits, Scratch},
};

/// What the invented run takes for 1 MiB.
const NANOSECONDS: f64 = 20e3 + 1_048_576.0 / 10.0;

fn export(run: Invented, format: &str) -> Value {
    let out = Scratch::new();
    run.failing(MAP, Bytes::mib(16), "wrong-data,,,,,").store(&out, "only");
    out.command(&format!("export --format {format}")).exits(0).says("left out: 1 of 143").json()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn bencher_gets_each_case_as_a_latency_in_nanoseconds_with_its_interval() {
    let document = export(Invented::new(), "bencher");
    assert_eq!(keys(&document).len(), 142);
    let latency = &document[format!("{MAP}/1MiB")]["latency"];
    let [low, value, high] = ["lower_value", "value", "upper_value"].map(|key| latency[key].as_f64().unwrap());
    assert!(low < value && value < high && (value / NANOSECONDS - 1.0).abs() < 0.04, "{latency}");

    let one_round = export(Invented::new().with(|run| run.rounds = 1), "bencher");
    assert_eq!(keys(&one_round[format!("{MAP}/1MiB")]["latency"]), ["value"]);
}

#[test]
fn github_action_benchmark_gets_a_list_in_which_smaller_is_better() {
    let document = export(Invented::new(), "github-action-benchmark");
    let entries = document.as_array().unwrap();
    let entry = entries.iter().find(|entry| entry["name"] == format!("{MAP}/1MiB")).unwrap();
    assert_eq!((entries.len(), keys(entry)), (142, vec!["extra", "name", "range", "unit", "value"]));
    assert!(entry["unit"] == "ns" && entry["range"].as_str().unwrap().starts_with("± "));
    assert!((entry["value"].as_f64().unwrap() / NANOSECONDS - 1.0).abs() < 0.04);
}
