//! The GPU's kernel modules.

use itertools::Itertools;

use super::sysfs::Node;

/// Arm's own kernel driver, under the names that vendors build it with. Its library needs it.
const ARM_MODULES: [&str; 5] = ["mali_kbase", "bifrost_kbase", "valhall_kbase", "midgard_kbase", "mali"];
/// Mainline modules, each with the name that `RUSTICL_ENABLE` has for Mesa's driver of it.
const MESA_MODULES: [(&str, &str); 10] = [
    ("panfrost", "panfrost"),
    ("panthor", "panfrost"),
    ("tyr", "panfrost"),
    ("v3d", "v3d"),
    ("msm", "freedreno"),
    ("asahi", "asahi"),
    ("nouveau", "nouveau"),
    ("amdgpu", "radeonsi"),
    ("i915", "iris"),
    ("xe", "iris"),
];
const OTHER_MODULES: [&str; 4] = ["msm_kgsl", "pvrsrvkm", "galcore", "nvidia"];

fn folder(root: &Node, module: &str) -> Option<Node> {
    Some(root.at("sys/module").at(module)).filter(|folder| folder.path().exists())
}

/// `bifrost_kbase g18p0-01eac0 (UK version 1.18)`.
pub fn module(root: &Node) -> Option<String> {
    // Stored runs have them in this order: Mali's, then the vendors', then the other mainline ones.
    let (for_mali, others): (Vec<_>, Vec<_>) = MESA_MODULES.into_iter().partition(|&(_, driver)| driver == "panfrost");
    let names = |modules: Vec<(&'static str, &str)>| modules.into_iter().map(|(module, _)| module).collect_vec();
    let all = [ARM_MODULES.to_vec(), names(for_mali), OTHER_MODULES.to_vec(), names(others)].concat();
    let loaded = all.into_iter().filter_map(|module| folder(root, module));
    let mut described =
        loaded.map(|module| [Some(module.name()), module.at("version").text()].iter().flatten().join(" "));
    Some(described.join(", ")).filter(|names| !names.is_empty())
}

pub fn arm_module(root: &Node) -> Option<&'static str> {
    ARM_MODULES.into_iter().find(|module| folder(root, module).is_some())
}

/// The first of [`MESA_MODULES`] that is loaded.
pub fn mesa_module(root: &Node) -> Option<(&'static str, &'static str)> {
    MESA_MODULES.into_iter().find(|(module, _)| folder(root, module).is_some())
}

pub fn has_other_module(root: &Node) -> bool {
    OTHER_MODULES.into_iter().any(|module| folder(root, module).is_some())
}
