//! Reading the machine. Nothing here changes a setting of the system.

mod affinity;
mod clocks;
mod cpu;
mod dma_heap;
mod gpu;
mod heat;
pub mod libraries;
mod remedies;
mod sysfs;
mod variables;

pub use affinity::pin;
pub use clocks::ClockMeter;
pub use dma_heap::dma_heap_path;
use procfs_core::{FromRead, Meminfo, process::Status};
pub use remedies::{obstacles, remedies};
pub use sysfs::Node;

use crate::{setup::Machine, units::Bytes};

/// The clocks have their times since the last reading of `meter`.
pub fn describe(meter: &mut ClockMeter) -> Machine {
    let root = Node::root();
    let cores = affinity::allowed();
    Machine {
        board_model: board_model(&root),
        cpu_model: cpu::model(&root),
        architecture: Some(std::env::consts::ARCH.into()),
        system: Some(std::env::consts::OS.into()),
        kernel: Some(kernel(&root)),
        gpu_module: gpu::module(&root),
        huge_pages: huge_pages(&root),
        memory: Meminfo::from_file(root.at("proc/meminfo").path()).ok().map(|info| Bytes(info.mem_total)),
        cpus: Some(affinity::format(&cores)).filter(|list| !list.is_empty()),
        pin_refused: affinity::refusal(),
        dma_heaps: Some(dma_heap::describe(&root)),
        variables: Some(variables::read()),
        clocks: meter.lap(),
        temperatures: heat::temperatures(&root),
        throttled_by: heat::throttled_by(&root),
    }
}

/// The memory that this process holds.
pub fn resident() -> Option<Bytes> {
    Status::from_file("/proc/self/status").ok()?.vmrss.map(Bytes::kib)
}

fn board_model(root: &Node) -> Option<String> {
    // Android keeps the device tree from ordinary users.
    #[cfg(target_os = "android")]
    if let Some(model) = android_system_properties::AndroidSystemProperties::new().get("ro.product.model") {
        return Some(model);
    }
    ["sys/firmware/devicetree/base/model", "sys/class/dmi/id/product_name"].iter().find_map(|file| root.at(file).text())
}

/// Android keeps the file from `adb shell`, but answers `uname`.
fn kernel(root: &Node) -> String {
    let from_uname = || rustix::system::uname().release().to_string_lossy().into_owned();
    root.at("proc/sys/kernel/osrelease").text().unwrap_or_else(from_uname)
}

/// The file lists every setting, and brackets the one in force.
fn huge_pages(root: &Node) -> Option<String> {
    let settings = root.at("sys/kernel/mm/transparent_hugepage/enabled").text()?;
    Some(settings.split(['[', ']']).nth(1)?.into())
}
