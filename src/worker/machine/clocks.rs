//! Governors, clocks and heat.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{affinity, cpu::Cores, sysfs::Node};
use crate::setup::{Celsius, Clock, ClockKind, Megahertz};

/// What SoC vendors call these devices under devfreq. The rest (NPUs, video codecs) do not move our data.
const GPU_NAMES: [&str; 4] = ["gpu", "mali", "kgsl-3d", "g3d"];
const MEMORY_NAMES: [&str; 5] = ["dmc", "ddr", "dram", "mif", "memory-controller"];

/// The clocks of `cores`, the GPU and the memory.
pub fn read(root: &Node, cores: &Cores) -> Vec<Clock> {
    let policies = root.at("sys/devices/system/cpu/cpufreq").children("policy").into_iter().filter(|policy| {
        let related = policy.at("related_cpus").text().and_then(|list| affinity::parse(&list));
        related.is_none_or(|related| !related.is_disjoint(cores))
    });
    let devices = root.at("sys/class/devfreq").children("").into_iter().filter_map(|device| {
        let is = |names: &[&str]| names.iter().any(|name| device.name().contains(name));
        let kind = if is(&GPU_NAMES) { ClockKind::Gpu } else { is(&MEMORY_NAMES).then_some(ClockKind::Memory)? };
        Some(clock(kind, &device))
    });
    let clocks = policies.map(|policy| clock(ClockKind::Cpu, &policy)).chain(devices);
    clocks.sorted_by_key(|clock| clock.kind).collect()
}

fn clock(kind: ClockKind, folder: &Node) -> Clock {
    // cpufreq counts in kHz, and devfreq in Hz.
    let (prefix, per_megahertz) = if kind == ClockKind::Cpu { ("scaling_", 1e3) } else { ("", 1e6) };
    let file = |name: &str| folder.at(&format!("{prefix}{name}"));
    let frequency = |name| file(name).number().map(|count: f64| Megahertz((count / per_megahertz).round() as u32));
    Clock {
        kind,
        name: folder.name(),
        governor: file("governor").text(),
        min: frequency("min_freq"),
        max: frequency("max_freq"),
        current: frequency("cur_freq"),
    }
}

pub fn temperatures(root: &Node) -> BTreeMap<String, Celsius> {
    let read = |zone: &Node| Some((zone.at("type").text()?, Celsius(zone.at("temp").number::<i32>()? as f64 / 1e3)));
    root.at("sys/class/thermal").children("thermal_zone").iter().filter_map(read).collect()
}

/// A fan is a cooling device too, but costs no speed.
pub fn throttled_by(root: &Node) -> Vec<String> {
    let devices = root.at("sys/class/thermal").children("cooling_device");
    let active = devices.iter().filter(|device| device.at("cur_state").number::<i64>().is_some_and(|state| state > 0));
    active.filter_map(|device| device.at("type").text()).filter(|kind| kind.contains("freq")).collect()
}
