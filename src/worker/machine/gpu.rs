//! The GPU's kernel side.

use itertools::Itertools;
use rustix::fs::{Access, access};

use super::sysfs::Node;

/// Arm's own kernel driver, under the names that vendors build it with. Its library needs it.
const ARM_MODULES: [&str; 5] = ["mali_kbase", "bifrost_kbase", "valhall_kbase", "midgard_kbase", "mali"];
/// The mainline drivers for Mali, which only Mesa can use.
const MESA_MODULES: [&str; 2] = ["panfrost", "panthor"];
const OTHER_MODULES: [&str; 7] = ["msm_kgsl", "pvrsrvkm", "galcore", "nvidia", "amdgpu", "i915", "xe"];

fn loaded(root: &Node, names: &[&str]) -> Vec<Node> {
    names.iter().map(|name| root.at("sys/module").at(name)).filter(|module| module.path().exists()).collect()
}

/// `bifrost_kbase g18p0-01eac0 (UK version 1.18)`.
pub fn module(root: &Node) -> Option<String> {
    let modules = loaded(root, &[&ARM_MODULES[..], &MESA_MODULES, &OTHER_MODULES].concat());
    let mut names =
        modules.iter().map(|module| [Some(module.name()), module.at("version").text()].iter().flatten().join(" "));
    Some(names.join(", ")).filter(|names| !names.is_empty())
}

/// What stands between this user and the GPU, each with its remedy.
pub fn obstacles() -> Vec<String> {
    let root = Node::root();
    let mut found = Vec::new();
    let mali = root.at("dev").children("mali");
    for (nodes, group) in [(&mali, "video"), (&root.at("dev/dri").children("renderD"), "render")] {
        found.extend(nodes.iter().filter(|node| !may_open(node)).map(|node| {
            let path = node.path().display();
            format!("you may not open {path}: run `sudo usermod -aG {group} $USER`, and log in again")
        }));
    }
    if let (Some(module), true) = (loaded(&root, &ARM_MODULES).first(), mali.is_empty()) {
        found.push(format!(
            "the kernel module {} is loaded, but there is no /dev/mali0: see dmesg, or pass the device into the container",
            module.name()
        ));
    }
    if let (Some(module), true) = (loaded(&root, &MESA_MODULES).first(), mali.is_empty()) {
        found.push(format!(
            "the kernel drives the GPU with {}, which Arm's libmali cannot use: install mesa-opencl-icd and set \
             RUSTICL_ENABLE=panfrost, or boot the vendor's kernel",
            module.name()
        ));
    }
    found
}

/// Asks without opening, which would wake the driver.
fn may_open(node: &Node) -> bool {
    access(node.path(), Access::READ_OK | Access::WRITE_OK).is_ok()
}
