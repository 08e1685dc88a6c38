//! The four axes of a series. Their names are the same in ids, files, filters and messages.

use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// An enum whose values people type.
pub trait Named: Copy + strum::VariantArray + Into<&'static str> {
    const KIND: &str;

    fn name(self) -> &'static str {
        self.into()
    }

    /// Reads a name in any letter case, as OpenCL spells it too (`CL_MEM_USE_HOST_PTR`).
    fn parse(text: &str) -> Result<Self> {
        let find = |name: &str| Self::VARIANTS.iter().copied().find(|value| value.name() == name);
        if let Some(value) = find(text) {
            return Ok(value);
        }
        let typed = text.trim().to_lowercase().replace(['_', ' '], "-");
        let typed = typed.trim_start_matches("cl-mem-");
        find(typed).ok_or_else(|| {
            let names = || Self::VARIANTS.iter().map(|value| value.name());
            let hint = names()
                .map(|name| (likeness(typed, name), name))
                .filter(|&(likeness, _)| likeness > 0.65)
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(String::new(), |(_, name)| format!(" Did you mean `{name}`?"));
            anyhow!("{text:?} is no {}.{hint} The choices are {}", Self::KIND, names().join(", "))
        })
    }
}

/// One measure sees a name cut short, and the other two letters swapped in a short one.
fn likeness(typed: &str, name: &str) -> f64 {
    let is_near_in_length = name.starts_with(typed) || name.len().abs_diff(typed.len()) < typed.len();
    if is_near_in_length { strsim::jaro_winkler(typed, name) } else { 0.0 }
        .max(strsim::normalized_damerau_levenshtein(typed, name))
}

macro_rules! named {
    ($(#[$doc:meta])* $type:ident, $kind:literal { $($values:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $type { $($values)* }

        impl Named for $type {
            const KIND: &str = $kind;
        }
    };
}
pub(super) use named;

named! {
    /// What moves.
    Job, "job" { Upload, Download, RoundTrip, Duplex, OnDevice, CrossDevice, MapCall, Launch, Host }
}

impl Job {
    /// Whether it moves data between host and device, in one direction.
    pub fn is_one_way(self) -> bool {
        matches!(self, Self::Upload | Self::Download)
    }
}

named! {
    /// How it moves. Simpler methods come first.
    Method, "method" {
        ReadWrite, Map, Copy, Create, SvmCoarse, SvmFine, ImportHost, ImportDmaBuf, ImportHardwareBuffer, MapParallel,
        Staged, Kernel, Fill, Rect, ImageReadWrite, ImageMap, ImageCopy, Memcpy, MemcpyParallel, Wake,
    }
}

named! {
    /// The host-pointer flag that the buffer is created with. Simpler flags come first.
    Flag, "flag" { None, AllocHostPtr, CopyHostPtr, UseHostPtr }
}

named! {
    /// What the clock covers: a preset of [`Options`](super::Options).
    Variant, "variant" {
        Plain, EndToEnd, InPlace, Scalar, Fresh, Pinned, PinnedInPlace, Blocking, NonBlocking, Async, OutOfOrder,
        MapKeep, Hinted, Misaligned, Hot, Profiled,
    }
}
