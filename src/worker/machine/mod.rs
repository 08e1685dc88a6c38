//! Reading the machine. Nothing here changes a setting of the system.

mod affinity;
mod clocks;
mod cpu;
mod gpu;
mod sysfs;

pub use affinity::pin;
pub use gpu::obstacles;
use procfs_core::{FromRead, Meminfo, process::Status};
use sysfs::Node;

use crate::{setup::Machine, units::Bytes};

pub fn describe() -> Machine {
    let root = Node::root();
    let cores = affinity::allowed();
    Machine {
        board_model: board_model(&root),
        cpu_model: cpu::model(&root),
        architecture: Some(std::env::consts::ARCH.into()),
        kernel: root.at("proc/sys/kernel/osrelease").text(),
        gpu_module: gpu::module(&root),
        huge_pages: huge_pages(&root),
        memory: Meminfo::from_file(root.at("proc/meminfo").path()).ok().map(|info| Bytes(info.mem_total)),
        cpus: Some(affinity::format(&cores)).filter(|list| !list.is_empty()),
        clocks: clocks::read(&root, &cores),
        temperatures: clocks::temperatures(&root),
        throttled_by: clocks::throttled_by(&root),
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

/// The file lists every setting, and brackets the one in force.
fn huge_pages(root: &Node) -> Option<String> {
    let settings = root.at("sys/kernel/mm/transparent_hugepage/enabled").text()?;
    Some(settings.split(['[', ']']).nth(1)?.into())
}
