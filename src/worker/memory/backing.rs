//! What lies behind an address, which is evidence of whether a map copies.

use std::path::Path;

use procfs_core::{
    FromRead,
    process::{MMapPath, MemoryMaps},
};

use crate::{case::Backing, worker::machine::Node};

pub fn backing(memory: &[u8]) -> Option<Backing> {
    // Android puts a tag in a pointer's top byte.
    let address = memory.as_ptr().addr() as u64 & (u64::MAX >> 8);
    let maps = MemoryMaps::from_file("/proc/self/maps").ok()?;
    let region = maps.into_iter().find(|region| (region.address.0..region.address.1).contains(&address))?;
    Some(match region.pathname {
        MMapPath::Path(path) if is_a_devices(&path) => Backing::DeviceFile,
        _ => Backing::Heap,
    })
}

fn is_a_devices(file: &Path) -> bool {
    // Shared anonymous memory shows under these names.
    let ordinary = ["/dev/zero (deleted)", "/dev/shm/", "/dev/ashmem"];
    let name = file.to_string_lossy();
    let is_in_dev = file.starts_with("/dev") || file.starts_with(Node::root().at("dev").path());
    (is_in_dev && !ordinary.iter().any(|start| name.starts_with(start))) || name.starts_with("/dmabuf")
}
