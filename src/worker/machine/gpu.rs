//! The GPU's kernel modules.

use itertools::Itertools;

use super::sysfs::Node;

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
    let others = OTHER_MODULES.into_iter().chain(MESA_MODULES.map(|(module, _)| module));
    let loaded = arm_modules(root).chain(others.filter_map(|module| folder(root, module)));
    let mut described =
        loaded.map(|module| [Some(module.name()), module.at("version").text()].iter().flatten().join(" "));
    Some(described.join(", ")).filter(|names| !names.is_empty())
}

/// Arm's own kernel driver, which its library needs. Vendors name it `bifrost_kbase`, `mali_kbase_mt6897_r44` and so on.
fn arm_modules(root: &Node) -> impl Iterator<Item = Node> {
    let is_arms = |module: &Node| module.name() == "mali" || module.name().contains("_kbase");
    root.at("sys/module").children("").into_iter().filter(is_arms)
}

pub fn arm_module(root: &Node) -> Option<String> {
    arm_modules(root).next().map(|module| module.name())
}

/// The first of [`MESA_MODULES`] that is loaded.
pub fn mesa_module(root: &Node) -> Option<(&'static str, &'static str)> {
    MESA_MODULES.into_iter().find(|(module, _)| folder(root, module).is_some())
}

pub fn has_other_module(root: &Node) -> bool {
    OTHER_MODULES.into_iter().any(|module| folder(root, module).is_some())
}
