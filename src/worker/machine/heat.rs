//! Temperatures, and what the kernel does about them.

use std::collections::BTreeMap;

use super::sysfs::Node;
use crate::setup::Celsius;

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
