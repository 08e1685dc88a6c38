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
const ANDROID_FILES: [&str; 3] = ["libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"];
const ICD_FOLDER: &str = if ANDROID { "/system/vendor/Khronos/OpenCL/vendors" } else { "/etc/OpenCL/vendors" };

pub fn search(settings: &Settings) -> Search {
    let obstacles = machine::obstacles();
    let only = |driver: String| Search { drivers: vec![driver], folders: vec![], exclusive: true, obstacles: vec![] };
    if let Some(named) = &settings.driver {
        return Search { obstacles, ..only(anchored(named)) };
    }

    // The loaders' own variables mean what they mean to any other OpenCL program.
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let default_folder = variable("OPENCL_VENDOR_PATH").unwrap_or(ICD_FOLDER.into());
    let folder = match variable("OCL_ICD_VENDORS") {
        Some(folder) if Path::new(&folder).is_dir() => folder,
        Some(file) => {
            let listed = Path::new(&default_folder).join(&file);
            let file = if is_icd_file(&file) && listed.exists() { text(listed) } else { file };
            return Search { obstacles, ..only(file) };
        }
        None => default_folder,
    };
    let libraries = variable("OCL_ICD_FILENAMES").unwrap_or_default();
    let libraries = libraries.split(':').filter(|name| !name.is_empty()).map(String::from);
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let icd_files = entries.map(|entry| text(entry.path())).filter(|file| is_icd_file(file)).sorted();
    let mut drivers: Vec<String> = libraries.chain(icd_files).collect();

    // One side of an A/B test must not turn to another driver when its own is broken.
    let exclusive = settings.env.iter().any(|(name, _)| name == "OCL_ICD_VENDORS" || name == "OPENCL_VENDOR_PATH");
    if !exclusive {
        drivers.splice(..0, library::preloaded().map(text));
        drivers.extend(NAMES.iter().map(|&name| name.into()).chain(android_files()));
    }
    Search { drivers, folders: vec![folder], exclusive, obstacles }
}

/// Given `libmali.so`, the dynamic linker would pass over the file of that name here and take the system's.
fn anchored(named: &str) -> String {
    path::absolute(named).ok().filter(|path| path.symlink_metadata().is_ok()).map_or_else(|| named.into(), text)
}

fn android_files() -> impl Iterator<Item = String> {
    let lib = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };
    let files = ["/vendor", "/system/vendor"].into_iter().cartesian_product(ANDROID_FILES);
    files.filter_map(move |(root, file)| Path::new(root).join(lib).join(file).canonicalize().ok()).map(text).unique()
}

fn text(path: PathBuf) -> String {
    path.to_string_lossy().into_owned()
}
