//! What `devices` shows.

use itertools::Itertools;
use serde_json::json;

use super::terminal::table;
use crate::{
    measure::devices::{Found, Reason, Survey},
    setup::{Device, Machine},
    text::printable,
};

pub fn title(device: &Device) -> String {
    printable(&device.to_string())
}

pub fn text(survey: &Survey, default: usize, machine: &Machine) -> String {
    let devices = survey.devices.iter().enumerate().map(|(index, Found { library, target })| match target {
        Ok(target) => {
            let mark = if index == default { " [default]" } else { "" };
            section(&format!("{index}: {}{mark}", title(&target.device)), device_rows(&target.device, library))
        }
        Err(problem) => section(
            &format!("{index}: a device that does not work"),
            vec![("library", library.clone()), ("error", problem.note.clone())],
        ),
    });
    let tried = survey.passed_over.iter().filter(|end| !matches!(end.reason, Reason::Absent(_)));
    let passed_over = tried.map(ToString::to_string).chain(survey.obstacles().iter().cloned());
    let passed_over = passed_over.map(|line| format!("\n  {line}")).join("");
    devices
        .chain((!passed_over.is_empty()).then(|| format!("Passed over{passed_over}")))
        .chain([section("Machine", machine_rows(machine))])
        .chain(machine.pin_note().map(|note| format!("note: {note}")))
        .chain(machine.governor_advice())
        .join("\n\n")
}

pub fn json(survey: &Survey, default: Option<usize>, machine: &Machine) -> serde_json::Result<String> {
    let devices = survey.devices.iter().enumerate().map(|(index, Found { library, target })| match target {
        Ok(target) => {
            let mut entry = json!(target.device);
            entry["index"] = json!(index);
            entry["driver"] = json!(target.device.driver_name());
            entry["gpu_model"] = json!(target.device.gpu_model());
            entry["library"] = json!(library);
            entry
        }
        Err(problem) => json!({ "index": index, "library": library, "broken": true, "reason": problem.note }),
    });
    let passed_over = survey.passed_over.iter().map(|end| {
        json!({ "place": end.place, "broken": matches!(end.reason, Reason::Broken(_)), "reason": end.reason.to_string() })
    });
    serde_json::to_string_pretty(&json!({
        "devices": devices.collect_vec(),
        "default": default,
        "passed_over": passed_over.collect_vec(),
        "obstacles": survey.obstacles(),
        "machine": machine,
    }))
}

type Row = (&'static str, String);

fn section(heading: &str, rows: Vec<Row>) -> String {
    format!("{heading}\n{}", table(&[], rows.into_iter().map(|(name, value)| [format!("  {name}"), value])))
}

fn device_rows(device: &Device, library: &str) -> Vec<Row> {
    let sharing = if device.unified_memory { "unified with the host's" } else { "separate from the host's" };
    let images = device.largest_image.map(|(width, height)| format!("up to {width}x{height}"));
    let svm = [(device.svm_coarse, "coarse-grained"), (device.svm_fine, "fine-grained")];
    let queues = [(true, "in-order"), (device.out_of_order, "out-of-order"), (device.profiling, "profiling")];
    vec![
        ("platform", device.platform.clone()),
        ("version", device.device_version.trim().into()),
        ("library", library.into()),
        ("library id", list(&device.library_id)),
        ("compute units", device.compute_units.to_string()),
        ("memory", format!("{}, {sharing}", device.global_memory)),
        ("buffers", format!("up to {}, aligned to {}", device.largest_buffer, device.alignment)),
        ("images", list(images)),
        ("SVM", offered(&svm)),
        ("imports", list(&device.import_extensions)),
        ("queues", offered(&queues)),
    ]
}

fn machine_rows(machine: &Machine) -> Vec<Row> {
    let heat = machine.temperatures.iter().map(|(sensor, degrees)| format!("{sensor} {degrees}")).join(", ");
    let rows = [
        ("board", machine.board_model.clone()),
        ("CPU", machine.cpu_model.clone()),
        ("cores in use", machine.cpus.clone()),
        ("memory", machine.memory.map(|memory| memory.to_string())),
        ("kernel", machine.kernel.clone()),
        ("GPU module", machine.gpu_module.clone()),
        ("huge pages", machine.huge_pages.clone()),
        ("DMA heaps", machine.dma_heaps.as_ref().map(|heaps| heaps.present.join(", "))),
        ("DMA heap in use", machine.dma_heaps.as_ref().and_then(|heaps| heaps.in_use.clone())),
        (
            "variables",
            Some(machine.variables.iter().flatten().map(|(name, value)| format!("{name}={value}")).join(" ")),
        ),
        ("temperatures", Some(heat)),
        ("throttled by", Some(machine.throttled_by.join(", "))),
    ];
    let known = rows.into_iter().filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?)));
    // A server has a clock for each core, all set alike.
    let clocks = machine.clocks.iter().unique_by(|clock| (clock.kind, &clock.governor, clock.min, clock.max));
    known.chain(clocks.map(|clock| ("clock", clock.to_string()))).collect()
}

fn offered(features: &[(bool, &str)]) -> String {
    list(features.iter().filter(|feature| feature.0).map(|feature| feature.1))
}

fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    Some(items.into_iter().join(", ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "none".into())
}
