//! Variants as presets of one set of options.

use super::Variant;
use crate::units::Bytes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The clock covers a kernel that reads or writes every byte.
    pub whole_kernel: bool,
    /// The host computes or reads each byte wherever the method lets it, instead of having an array.
    pub in_place: bool,
    /// It does so in an ordinary loop, four bytes at a time, which shows what an uncached mapping costs.
    pub scalar: bool,
    /// The clock covers creating and releasing the buffer.
    pub fresh: bool,
    pub array: Array,
    /// Whether `clEnqueueWriteBuffer` blocks.
    pub blocking_write: bool,
    /// A download is enqueued, and waited for with `clFinish`.
    pub non_blocking_read: bool,
    /// Several transfers are in flight at once.
    pub overlapped: bool,
    pub queue: QueueMode,
    /// Maps for writing keep the old contents (`CL_MAP_WRITE`).
    pub map_keeps: bool,
    /// Buffers declare who reads and who writes them.
    pub hinted: bool,
}

/// Where the caller's array lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Array {
    /// Page-aligned ordinary memory that is in no cache, like a camera frame.
    #[default]
    Cold,
    /// As `Cold`, but 4 bytes past the start of a page.
    Misaligned,
    /// The same array every time, written just before.
    Hot,
    /// As `Cold`, but inside a mapped `alloc-host-ptr` buffer.
    Pinned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum QueueMode {
    #[default]
    InOrder,
    OutOfOrder,
    Profiling,
}

impl Variant {
    /// Whether methods compete in it. The others change one thing in a `plain` series or two.
    pub fn is_main(self) -> bool {
        matches!(self, Self::Plain | Self::EndToEnd | Self::InPlace | Self::Fresh)
    }

    /// Above this it is measured only when it is asked for by name.
    pub fn largest_default_size(self) -> Option<Bytes> {
        match self {
            // An ordinary loop over an uncached mapping can be a hundred times slower than a copy.
            Self::Scalar => Some(Bytes::mib(1)),
            // Four transfers in flight take eight times their size, which a 4 GiB board must have room for.
            Self::Async | Self::OutOfOrder => Some(Bytes::mib(64)),
            _ => None,
        }
    }

    pub fn options(self) -> Options {
        let plain = Options::default();
        let end_to_end = Options { whole_kernel: true, ..plain };
        let overlapped = Options { overlapped: true, non_blocking_read: true, ..plain };
        match self {
            Self::Plain => plain,
            Self::EndToEnd => end_to_end,
            Self::InPlace => Options { in_place: true, ..end_to_end },
            Self::Scalar => Options { in_place: true, scalar: true, ..end_to_end },
            Self::Fresh => Options { fresh: true, ..end_to_end },
            Self::Pinned => Options { array: Array::Pinned, ..plain },
            Self::PinnedInPlace => Options { array: Array::Pinned, in_place: true, ..end_to_end },
            Self::Blocking => Options { blocking_write: true, ..plain },
            Self::NonBlocking => Options { non_blocking_read: true, ..plain },
            Self::Async => overlapped,
            Self::OutOfOrder => Options { queue: QueueMode::OutOfOrder, ..overlapped },
            Self::MapKeep => Options { map_keeps: true, ..plain },
            Self::Hinted => Options { hinted: true, ..plain },
            Self::Misaligned => Options { array: Array::Misaligned, ..plain },
            Self::Hot => Options { array: Array::Hot, ..plain },
            Self::Profiled => Options { queue: QueueMode::Profiling, ..plain },
        }
    }
}
