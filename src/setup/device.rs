//! A device and its driver.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::units::Bytes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum DeviceKind {
    #[strum(to_string = "GPU")]
    Gpu,
    #[strum(to_string = "CPU")]
    Cpu,
    #[default]
    #[strum(to_string = "accelerator")]
    Accelerator,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Device {
    pub name: String,
    pub vendor: String,
    pub vendor_id: u32,
    pub kind: DeviceKind,
    pub platform: String,
    pub platform_version: String,
    pub device_version: String,
    pub driver_version: String,
    /// The file that the driver was loaded from, without its folder, which may name a user.
    pub library: String,
    /// That library's build id, or its checksum if it has none.
    pub library_id: Option<String>,
    pub compute_units: u32,
    pub unified_memory: bool,
    pub global_memory: Bytes,
    pub largest_buffer: Bytes,
    /// What the start of a buffer is aligned to.
    pub alignment: Bytes,
    /// The widest and highest 2D image, where there are images.
    pub largest_image: Option<(usize, usize)>,
    pub svm_coarse: bool,
    pub svm_fine: bool,
    pub out_of_order: bool,
    pub profiling: bool,
    pub imports_host: bool,
    pub imports_dma_buf: bool,
    pub imports_hardware_buffer: bool,
    /// Every listed extension that brings outside memory in.
    pub import_extensions: Vec<String>,
}

/// Arm's `OpenCL 3.0 v1.g13p0-01eac0.HASH`, and `OpenCL 2.0 git.COMMIT.HASH` where there is no release.
static ARM_RELEASE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^OpenCL \S+ (?:v\d+\.([a-z]\d+p\d+(?:-[0-9a-z]+)?)|(git\.[0-9a-f]+))"));
/// Qualcomm's `OpenCL 3.0 QUALCOMM build: 0800.46 Compiler ...` and Vivante's `OpenCL 1.2 V6.2.4.p1.150331`.
static AFTER_LEVEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^OpenCL \d\.\d (?:QUALCOMM build: (\d\S*).*|(\S.*))$"));
/// Where Qualcomm's build is only a commit, its compiler's release is what people quote.
static QUALCOMM_COMPILER: LazyLock<Regex> = LazyLock::new(|| pattern(r"QUALCOMM build: \D.* Compiler (\S+)"));
static GPU_FAMILY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(Mali|Immortalis|Adreno)(?:\s*\(TM\))?[- ]([A-Z]*\d+|[A-Z]{4}\b)"));

/// Early drivers call a GPU by Arm's code name for it.
const CODE_NAMES: [(&str, &str); 2] = [("LODX", "G610"), ("TODX", "G710")];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `Mali-G610 r0p0 (GPU, driver g13p0-01eac0)`
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({}, driver {})", self.name, self.kind, self.driver_name())
    }
}

impl Device {
    /// The driver's release as a person would name it.
    pub fn driver_name(&self) -> String {
        let driver = self.driver_version.trim();
        let release =
            [(&ARM_RELEASE, self.device_version.trim()), (&QUALCOMM_COMPILER, driver), (&AFTER_LEVEL, driver)]
                .into_iter()
                .find_map(|(pattern, text)| pattern.captures(text)?.iter().skip(1).flatten().next());
        if let Some(release) = release {
            return release.as_str().into();
        }
        // A driver version that only repeats the OpenCL level names no release; what follows the level may.
        let after_level = self.device_version.strip_prefix("OpenCL ").and_then(|rest| rest.strip_prefix(driver));
        let after_level = after_level.filter(|_| self.vendor == "ARM").map(str::trim);
        match (after_level.unwrap_or(driver), &self.library_id) {
            ("", Some(id)) => format!("build-{id:.8}"),
            ("", None) if driver.is_empty() => "unknown".into(),
            ("", None) => driver.into(),
            (name, _) => name.into(),
        }
    }

    /// Whether both run the very same build of a driver, as far as their records tell.
    pub fn same_driver(&self, other: &Self) -> bool {
        let ids = self.library_id.as_ref().zip(other.library_id.as_ref());
        self.version_strings() == other.version_strings() && ids.is_none_or(|(ours, theirs)| ours == theirs)
    }

    pub(super) fn version_strings(&self) -> [&str; 3] {
        [&self.platform_version, &self.device_version, &self.driver_version]
    }

    /// The GPU under the one name that all its drivers agree on. Only a GPU has one.
    pub fn gpu_model(&self) -> Option<String> {
        if self.kind != DeviceKind::Gpu {
            return None;
        }
        // Some of Qualcomm's drivers have the model only in their version.
        let Some(found) = [&self.name, &self.device_version].into_iter().find_map(|text| GPU_FAMILY.captures(text))
        else {
            // NVIDIA's driver keeps a card's name from release to release. Other vendors' names say too little.
            return self.name.starts_with("NVIDIA ").then(|| self.name.trim().into());
        };
        let model = found[2].to_uppercase();
        if found[1].eq_ignore_ascii_case("Adreno") {
            return Some(format!("Adreno {model}"));
        }
        match CODE_NAMES.iter().find(|(code, _)| *code == model) {
            Some((_, product)) => Some(format!("Mali-{product}")),
            // An unknown code name must not set a GPU apart from itself under its later name.
            None => model.ends_with(|c: char| c.is_ascii_digit()).then(|| format!("Mali-{model}")),
        }
    }
}
