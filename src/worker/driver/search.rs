//! Where drivers may be. Nothing is loaded here, so no driver can stop the search.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use itertools::Itertools;

use super::library::{self, LOADER, is_icd_file};
use crate::{
    protocol::{Search, Settings},
    worker::machine,
};

const ANDROID: bool = cfg!(target_os = "android");

/// Names for the dynamic linker to look up. Some boards' `libOpenCL` is the Mali driver itself.
const NAMES: &[&str] = if ANDROID {
    &["libOpenCL.so", "libGLES_mali.so", "libmali.so", "libOpenCL-pixel.so"]
} else {
    &[LOADER, "libOpenCL.so", "libMaliOpenCL.so.1", "libmali.so.1", "libmali.so", "libnvidia-opencl.so.1"]
};
/// Each try costs a worker, so these are tried only where there is a file of that name.
const RARER_NAMES: [&str; 6] = [
    "libMali.so",
    "libPVROCL.so",
    "libPVROCL.so.1",
    "libVivanteOpenCL.so",
    "libOpenCL_adreno.so",
    "libOpenCL_adreno.so.1",
];
const ICD_FOLDER: &str = if ANDROID { "/system/vendor/Khronos/OpenCL/vendors" } else { "/etc/OpenCL/vendors" };

pub fn search(settings: &Settings) -> Search {
    let only = |driver: String| Search {
        drivers: vec![driver],
        exclusive: true,
        obstacles: machine::obstacles(),
        ..Search::default()
    };
    if let Some(named) = &settings.driver {
        return only(anchored(named));
    }

    // The loaders' own variables mean what they mean to any other OpenCL program.
    let default_folders = variable("OPENCL_VENDOR_PATH").map_or_else(usual_folders, |folder| vec![folder]);
    let folders = match variable("OCL_ICD_VENDORS") {
        Some(folder) if Path::new(&folder).is_dir() => vec![folder],
        Some(file) => {
            let mut listed = default_folders.iter().map(|folder| Path::new(folder).join(&file));
            return only(listed.find(|listed| is_icd_file(&file) && listed.exists()).map_or(file, text));
        }
        None => default_folders,
    };
    let libraries = variable("OCL_ICD_FILENAMES").unwrap_or_default();
    let libraries = libraries.split(':').filter(|name| !name.is_empty()).map(String::from);
    let mut drivers: Vec<String> = libraries.chain(folders.iter().flat_map(|folder| icd_files(folder))).collect();

    // One side of an A/B test must not turn to another driver when its own is broken.
    let exclusive = settings.env.iter().any(|(name, _)| name == "OCL_ICD_VENDORS" || name == "OPENCL_VENDOR_PATH");
    if !exclusive {
        drivers.splice(..0, library::preloaded().map(text));
        let rarer = RARER_NAMES.iter().filter(|name| !machine::libraries::files_named(name).is_empty());
        drivers.extend(NAMES.iter().chain(rarer).map(|&name| name.into()));
    }
    Search { drivers, folders, exclusive, obstacles: machine::obstacles(), remedies: machine::remedies() }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Termux installs its packages under `$PREFIX`.
fn usual_folders() -> Vec<String> {
    let under_prefix = variable("PREFIX").map(|prefix| Path::new(&prefix).join("etc/OpenCL/vendors"));
    under_prefix.filter(|folder| folder.is_dir()).map(text).into_iter().chain([ICD_FOLDER.into()]).unique().collect()
}

fn icd_files(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| text(entry.path())).filter(|file| is_icd_file(file)).sorted().collect()
}

/// Given `libmali.so`, the dynamic linker would pass over the file of that name here and take the system's.
fn anchored(named: &str) -> String {
    path::absolute(named).ok().filter(|path| path.symlink_metadata().is_ok()).map_or_else(|| named.into(), text)
}

fn text(path: PathBuf) -> String {
    path.to_string_lossy().into_owned()
}
