//! What a library's file says about itself, without being loaded.

use std::{fs::File, io::Read, path::Path};

use itertools::Itertools;
use object::{Architecture, Object, ReadCache};

/// Tells two builds of a library apart: the build id that its linker gave it, or else a checksum of the file.
pub fn build_id(path: &Path) -> Option<String> {
    let bytes = ReadCache::new(File::open(path).ok()?);
    match object::File::parse(&bytes).and_then(|library| library.build_id()) {
        Ok(Some(id)) if !id.is_empty() => Some(id.iter().map(|byte| format!("{byte:02x}")).join("")),
        _ => checksum(path),
    }
}

fn checksum(path: &Path) -> Option<String> {
    let (mut file, mut sum, mut piece) = (File::open(path).ok()?, crc32fast::Hasher::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut piece).ok()? {
            0 => return Some(format!("{:08x}", sum.finalize())),
            length => sum.update(&piece[..length]),
        }
    }
}

/// If the library is built for another processor than this program is: what to tell the user.
pub fn wrong_architecture(path: &Path) -> Option<&'static str> {
    let bytes = ReadCache::new(File::open(path).ok()?);
    let (build, message) = match object::File::parse(&bytes).ok()?.architecture() {
        Architecture::Arm if cfg!(target_os = "android") => ("arm", "this driver is 32-bit: build for armv7 Android"),
        Architecture::Arm => ("arm", "this driver is 32-bit: use the armv7 build"),
        Architecture::Aarch64 => ("aarch64", "this driver is for 64-bit Arm: use the aarch64 build"),
        Architecture::X86_64 => ("x86_64", "this driver is for x86-64: use the x86_64 build"),
        Architecture::I386 => ("x86", "this driver is for 32-bit x86: install the one for this machine"),
        _ => return None,
    };
    (build != std::env::consts::ARCH).then_some(message)
}
