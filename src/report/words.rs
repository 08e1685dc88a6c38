//! Phrases that terminals, plots and pages share.

use crate::units::Bytes;

/// `4 KiB`, `1-32 MiB` or `4 KiB-1 MiB`.
pub fn size_range(from: Bytes, to: Bytes) -> String {
    let (first, last) = (from.to_string(), to.to_string());
    match first.split_once(' ') {
        _ if from == to => first,
        Some((count, unit)) if last.ends_with(&format!(" {unit}")) => format!("{count}-{last}"),
        _ => format!("{first}-{last}"),
    }
}
