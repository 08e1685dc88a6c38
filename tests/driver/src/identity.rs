//! Who the driver says it is. The Mali rows are facts from published `clinfo` dumps.

use opencl_sys::*;

use crate::rules::{Effect, Feature, lacks, setting};

#[derive(Clone, Copy)]
pub struct Identity {
    pub platform: &'static str,
    pub vendor: &'static str,
    pub name: &'static str,
    pub version: &'static str,
    pub driver_version: &'static str,
    pub vendor_id: cl_uint,
    pub device_type: cl_device_type,
    /// `None` on OpenCL 1.2, which has no such query.
    pub svm: Option<cl_device_svm_capabilities>,
    pub banner: Option<&'static str>,
}

const PLAIN: Identity = Identity {
    platform: "Test platform",
    vendor: "clbandwidth",
    name: "Test device",
    version: "OpenCL 3.0 test",
    driver_version: "1.0-test",
    vendor_id: 0,
    device_type: CL_DEVICE_TYPE_CPU,
    svm: Some(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
    banner: None,
};

const T860: Identity = Identity {
    platform: "ARM Platform",
    vendor: "ARM",
    name: "Mali-T860",
    version: "OpenCL 1.2 v1.r14p0-01rel0-git(966ed26).f44c85cb3d2ceb87e8be88e7592755c3",
    driver_version: "1.2",
    vendor_id: 0x0860_2000,
    device_type: CL_DEVICE_TYPE_GPU,
    svm: None,
    banner: None,
};

const G6P0: Identity = Identity {
    name: "Mali-LODX r0p0",
    version: "OpenCL 2.1 v1.g6p0-01eac0.2819f9d4dbe0b5a2f89c835d8484f9cd",
    driver_version: "2.1",
    vendor_id: 0xa867_0000,
    svm: Some(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
    banner: Some("arm_release_ver of this libmali is 'g6p0-01eac0', rk_so_ver is '7'."),
    ..T860
};

const G13P0: Identity = Identity {
    name: "Mali-G610 r0p0",
    version: "OpenCL 3.0 v1.g13p0-01eac0.9113fb3d6cbac82527a272992153edf9",
    driver_version: "3.0",
    banner: Some("arm_release_ver: g13p0-01eac0, rk_so_ver: 10\n"),
    ..G6P0
};

pub fn current() -> Identity {
    let name = setting(Effect::Identity).map(|rule| rule.value::<String>());
    let identity = match name.as_deref() {
        None => PLAIN,
        Some("t860") => T860,
        Some("g6p0") => G6P0,
        Some("g13p0") => G13P0,
        Some(other) => panic!("test driver: unknown identity `{other}`"),
    };
    Identity { svm: identity.svm.map(|svm| if lacks(Feature::Svm) { 0 } else { svm }), ..identity }
}

impl Identity {
    pub fn is_mali(&self) -> bool {
        self.vendor == T860.vendor
    }

    pub fn is_opencl_2(&self) -> bool {
        self.svm.is_some()
    }

    /// The version of `cl_arm_import_memory`, where the device has it.
    pub fn import_version(&self) -> Option<cl_version> {
        if lacks(Feature::ImportHost) && lacks(Feature::ImportDmaBuf) && setting(Effect::Android).is_none() {
            return None;
        }
        let asked = setting(Effect::Import).map(|rule| rule.value::<String>());
        match asked.as_deref() {
            None => self.is_mali().then_some(make_version(1, 0, 0)),
            Some("1.0.0") => Some(make_version(1, 0, 0)),
            Some("1.1.0") => Some(make_version(1, 1, 0)),
            Some(other) => panic!("test driver: unknown import version `{other}`"),
        }
    }

    pub fn extensions(&self) -> Vec<(&'static str, cl_version)> {
        let first = make_version(1, 0, 0);
        let mut all = vec![("cl_khr_icd", first), ("cl_khr_byte_addressable_store", first)];
        if self.is_opencl_2() {
            all.push(("cl_khr_extended_versioning", first));
        }
        if let Some(version) = self.import_version() {
            all.push(("cl_arm_import_memory", version));
            // Older drivers do not list the types of import.
            if self.is_opencl_2() {
                all.extend((!lacks(Feature::ImportHost)).then_some(("cl_arm_import_memory_host", first)));
                all.extend((!lacks(Feature::ImportDmaBuf)).then_some(("cl_arm_import_memory_dma_buf", first)));
            }
            all.extend(setting(Effect::Android).map(|_| ("cl_arm_import_memory_android_hardware_buffer", first)));
        }
        all
    }
}
