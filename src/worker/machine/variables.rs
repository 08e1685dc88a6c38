//! The environment variables that change what a driver does. A login shell, an ssh command and a CI job often differ
//! in them.

use std::{collections::BTreeMap, env};

/// How their names start. The loaders' variables are not here: they choose a driver, and that is recorded itself.
#[rustfmt::skip]
const PREFIXES: [&str; 27] = [
    // Arm, Imagination, Vivante
    "MALI_", "PVR_", "VIV_",
    // Mesa and its drivers
    "RUSTICL_", "MESA_", "GALLIUM_", "NIR_", "PAN_MESA_", "PAN_GPU_", "FD_MESA_", "IR3_", "V3D_", "LP_NUM_", "LP_NATIVE_",
    // PoCL, Intel's CPU runtime, clvk
    "POCL_", "CL_CONFIG_", "CLVK_",
    // NVIDIA, AMD
    "CUDA_CACHE_", "CUDA_DEVICE_", "CUDA_LAUNCH_", "CUDA_MODULE_", "GPU_FORCE_", "GPU_MAX_", "HSA_", "ROC_",
    // The C library's allocator, which a driver may call for each map
    "MALLOC_", "GLIBC_TUNABLES",
];

/// Runs are shared, so the value of a variable with one of these words in its name is not kept. Nor is any path.
const PRIVATE: [&str; 10] = ["DIR", "FILE", "HOME", "PATH", "USER", "KEY", "PASS", "PASSWORD", "SECRET", "TOKEN"];

pub fn read() -> BTreeMap<String, String> {
    let all = env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    let of_drivers = all.filter(|(name, _)| PREFIXES.iter().any(|prefix| name.starts_with(prefix)));
    let recorded = of_drivers.map(|(name, value)| {
        let is_private = value.contains('/') || name.split('_').any(|word| PRIVATE.contains(&word));
        (name, if is_private { "set".into() } else { value })
    });
    recorded.collect()
}
