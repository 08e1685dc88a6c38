//! Where a system keeps libraries. The dynamic linker does not say where it looked, and passes over the libraries of
//! another architecture.

use std::{env, path::PathBuf};

use itertools::Itertools;

use super::sysfs::Node;

/// With Debian's folders for both kinds of Arm, whichever this program is built for.
const LINUX_FOLDERS: [&str; 9] = [
    "usr/local/lib",
    "usr/lib/x86_64-linux-gnu",
    "usr/lib/aarch64-linux-gnu",
    "usr/lib/aarch64-linux-gnu/mali",
    "usr/lib/arm-linux-gnueabihf",
    "usr/lib/arm-linux-gnueabihf/mali",
    "usr/lib64",
    "usr/lib",
    "usr/lib32",
];
const ANDROID_FOLDERS: [&str; 8] = [
    "vendor/lib64",
    "vendor/lib64/egl",
    "system/vendor/lib64",
    "system/vendor/lib64/egl",
    "vendor/lib",
    "vendor/lib/egl",
    "system/vendor/lib",
    "system/vendor/lib/egl",
];

/// The files that a library's name or path may stand for, the likeliest first.
pub fn files_named(name: &str) -> Vec<PathBuf> {
    if name.contains('/') {
        return Vec::from_iter(Some(PathBuf::from(name)).filter(|path| path.exists()));
    }
    let variable = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = env::split_paths(&variable).filter(|folder| !folder.as_os_str().is_empty());
    let folders = folders.chain(system_folders(&Node("/".into())));
    folders.map(|folder| folder.join(name)).filter(|file| file.is_file()).unique().collect()
}

fn system_folders(root: &Node) -> Vec<PathBuf> {
    let settings = root.at("etc/ld.so.conf.d").children("").into_iter().sorted_by_key(Node::name);
    let settings = settings.chain([root.at("etc/ld.so.conf")]).filter_map(|file| file.text()).join("\n");
    let listed = settings.lines().filter_map(|line| line.split('#').next()?.trim().strip_prefix('/'));
    let usual: &[&str] = if cfg!(target_os = "android") { &ANDROID_FOLDERS } else { &LINUX_FOLDERS };
    listed.chain(usual.iter().copied()).map(|folder| root.at(folder).0).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_folder_that_a_package_adds_for_the_linker_comes_before_the_usual_ones() {
        let folder = tempfile::tempdir().unwrap();
        let root = Node(folder.path().to_owned());
        fs::create_dir_all(root.at("etc/ld.so.conf.d").path()).unwrap();
        fs::write(root.at("etc/ld.so.conf.d/00-mali.conf").path(), "# Mali\n /opt/mali # first\n").unwrap();
        fs::write(root.at("etc/ld.so.conf").path(), "include /etc/ld.so.conf.d/*.conf\n").unwrap();
        let folders = system_folders(&root);
        assert_eq!(folders[..2], [root.at("opt/mali").0, root.at("usr/local/lib").0]);
        assert!(folders.contains(&root.at("usr/lib/arm-linux-gnueabihf").0));
    }
}
