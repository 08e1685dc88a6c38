//! Why this machine may show no GPU, and what to do about it.

use std::{env, fs, os::unix::fs::MetadataExt};

use itertools::Itertools;
use rustix::fs::{Access, access};

use super::{gpu, libraries, sysfs::Node};

const NAME_THE_DRIVER: &str = "If the driver is somewhere else, name it with --driver PATH.";

#[derive(Clone, Copy, PartialEq)]
enum System {
    Linux,
    /// As `adb shell` sees it.
    Android,
    /// An app on Android, with packages of its own.
    Termux,
}

impl System {
    fn this() -> Self {
        match (env::var_os("TERMUX_VERSION"), cfg!(target_os = "android")) {
            (Some(_), _) => Self::Termux,
            (None, true) => Self::Android,
            (None, false) => Self::Linux,
        }
    }
}

/// What is seen to stand between this user and the GPU, each with its remedy.
pub fn obstacles() -> Vec<String> {
    // On Android the vendor decides all of this.
    if System::this() != System::Linux {
        return Vec::new();
    }
    let root = Node::root();
    let mali = root.at("dev").children("mali");
    let render = root.at("dev/dri").children("renderD");
    let mut found = mali.iter().chain(&render).filter_map(|node| lack_of_access(&root, node)).collect_vec();
    if mali.is_empty() {
        found.extend(gpu::arm_module(&root).map(|module| {
            format!(
                "the kernel module {module} is loaded, but there is no /dev/mali0: see dmesg, or pass the device into \
                 the container"
            )
        }));
        found.extend(gpu::mesa_module(&root).map(|(module, driver)| need_for_mesa(module, driver)));
    }
    found
}

/// What to try on a system like this one, apart from the [`obstacles`].
pub fn remedies() -> Vec<String> {
    let root = Node::root();
    let remedies: &[&str] = match System::this() {
        System::Termux => &[
            "Let Termux reach the vendor's driver: pkg install opencl-vendor-driver",
            "Android keeps some drivers from apps. Measure from a PC instead, through `adb shell`.",
            NAME_THE_DRIVER,
        ],
        System::Android => &["Not every phone has OpenCL. Look for its library in /vendor/lib64.", NAME_THE_DRIVER],
        System::Linux => {
            let for_gpu: &[&str] = if gpu::arm_module(&root).is_some() {
                &["Install the libmali of your board's vendor, in the release that fits the kernel module."]
            } else if gpu::has_other_module(&root) {
                &["Install the OpenCL driver of your GPU's vendor."]
            } else if gpu::mesa_module(&root).is_some() {
                &[]
            } else {
                &[
                    "Install your GPU's OpenCL driver: its vendor's, or mesa-opencl-icd with RUSTICL_ENABLE set.",
                    "On Mali, see that the kernel module is loaded (/dev/mali0 exists), and that you are in the \
                     `video` group.",
                ]
            };
            let without_gpu =
                "To try clbandwidth without a GPU, install a CPU driver: sudo apt install pocl-opencl-icd";
            &[for_gpu, &[NAME_THE_DRIVER, without_gpu]].concat()
        }
    };
    remedies.iter().map(|&remedy| remedy.into()).collect()
}

fn need_for_mesa(module: &str, driver: &str) -> String {
    let is_installed = !libraries::files_named("libRusticlOpenCL.so.1").is_empty();
    // The variable is a list, in which `:0` may follow a name.
    let enabled = env::var("RUSTICL_ENABLE").unwrap_or_default();
    let is_enabled = enabled.split([',', ':']).any(|name| name == driver);
    let remedy = match (is_installed, is_enabled) {
        (false, false) => format!("install mesa-opencl-icd and set RUSTICL_ENABLE={driver}"),
        (false, true) => "install mesa-opencl-icd".into(),
        (true, false) => format!("set RUSTICL_ENABLE={driver}"),
        (true, true) => "Mesa is installed and enabled, so try a newer one, and see dmesg".into(),
    };
    match driver {
        "panfrost" => format!(
            "the kernel drives the GPU with {module}, which Arm's libmali cannot use: {remedy}, or boot the vendor's kernel"
        ),
        _ => format!("the kernel drives the GPU with {module}: {remedy}"),
    }
}

/// Asks without opening, which would wake the driver.
fn lack_of_access(root: &Node, node: &Node) -> Option<String> {
    access(node.path(), Access::READ_OK | Access::WRITE_OK).err()?;
    let file = fs::metadata(node.path()).ok()?;
    let remedy = access_remedy(file.mode(), file.gid(), &root.at("etc/group").text().unwrap_or_default());
    Some(format!("you may not open {}: {remedy}", node.path().display()))
}

/// `groups` is the text of `/etc/group`.
fn access_remedy(mode: u32, group_id: u32, groups: &str) -> String {
    const GROUP_MAY_READ_AND_WRITE: u32 = 0o060;
    if group_id == 0 || mode & GROUP_MAY_READ_AND_WRITE != GROUP_MAY_READ_AND_WRITE {
        return "only root may, so add a udev rule that gives it the group `video` and mode 0660".into();
    }
    let mut entries = groups.lines().filter_map(|line| line.split(':').next_tuple());
    let name = entries.find(|(_, _, id)| id.parse() == Ok(group_id)).map(|(name, _, _)| name.to_owned());
    format!("run `sudo usermod -aG {} $USER`, and log in again", name.unwrap_or_else(|| group_id.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_for_a_closed_device_names_the_group_that_may_open_it() {
        let groups = "root:x:0:\nvideo:x:44:\nrender:x:105:pi";
        assert!(access_remedy(0o660, 105, groups).contains("-aG render "));
        assert!(access_remedy(0o660, 993, groups).contains("-aG 993 "));
        assert!(access_remedy(0o600, 44, groups).contains("udev"));
        assert!(access_remedy(0o660, 0, groups).contains("udev"));
    }
}
