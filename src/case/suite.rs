//! Which combinations of the axes are series, and the suites made of them.

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::{
    Flag, Job, Method, Series, Sizes, Variant,
    axes::{Named, named},
};
use crate::units::Bytes;

named! {
    Suite, "suite" { Quick, Standard, Full }
}

/// Every combination of the listed values.
type Block = (&'static [Job], &'static [Method], &'static [Flag], &'static [Variant]);

#[rustfmt::skip]
mod blocks {
    use super::{Block, Flag::{self, *}, Job::{self, *}, Method::*, Variant::*};

    const BOTH_WAYS: &[Job] = &[Upload, Download];
    const LASTING_FLAGS: &[Flag] = &[None, AllocHostPtr, UseHostPtr];

    pub const QUICK: &[Block] = &[
        (BOTH_WAYS, &[ReadWrite], &[None], &[EndToEnd, InPlace]),
        (BOTH_WAYS, &[Map], &[AllocHostPtr], &[EndToEnd, InPlace]),
        (&[Host], &[Memcpy], &[None], &[Plain]),
    ];

    pub const STANDARD: &[Block] = &[
        (BOTH_WAYS, &[ReadWrite, Map, Copy], &[None, AllocHostPtr, CopyHostPtr, UseHostPtr], &[Plain]),
        (BOTH_WAYS, &[ReadWrite, Map], LASTING_FLAGS, &[EndToEnd, InPlace]),
        (BOTH_WAYS, &[Staged], &[None], &[Plain, EndToEnd]),
        (BOTH_WAYS, &[MapParallel], &[AllocHostPtr], &[Plain, EndToEnd]),
        (BOTH_WAYS, &[ReadWrite], &[None], &[Pinned]),
        (&[Upload], &[Create], &[CopyHostPtr, UseHostPtr], &[Fresh]),
        (&[Upload], &[ReadWrite], &[None], &[Fresh]),
        (&[Upload], &[Map], &[AllocHostPtr], &[Fresh]),
        (&[OnDevice], &[Copy], &[None, AllocHostPtr], &[Plain]),
        (&[OnDevice], &[Kernel], &[None], &[Plain]),
        (&[MapCall], &[Map], LASTING_FLAGS, &[Plain]),
    ];

    pub const FULL: &[Block] = &[
        (BOTH_WAYS, &[ImageReadWrite, ImageMap, Rect], &[None], &[Plain]),
        (BOTH_WAYS, &[ImageMap, ImageCopy], &[AllocHostPtr], &[Plain]),
        (BOTH_WAYS, &[SvmCoarse, SvmFine], &[None], &[EndToEnd, InPlace]),
        (BOTH_WAYS, &[ImportHost, ImportDmaBuf], &[None], &[InPlace]),
        (&[Upload], &[ImportHost, ImportDmaBuf], &[None], &[Fresh]),
        (BOTH_WAYS, &[ReadWrite], &[None], &[Blocking, Async, OutOfOrder, Hinted, Misaligned, Hot, Profiled]),
        (BOTH_WAYS, &[Map], &[AllocHostPtr], &[Hinted, Misaligned, Hot, Profiled]),
        (&[Upload], &[Map], &[AllocHostPtr], &[MapKeep]),
        (&[RoundTrip], &[ReadWrite], &[None], &[EndToEnd]),
        (&[RoundTrip], &[Map], &[AllocHostPtr, UseHostPtr], &[EndToEnd]),
        (&[Duplex], &[ReadWrite], &[None], &[Plain, Pinned]),
        (&[OnDevice], &[Fill, ImageCopy], &[None], &[Plain]),
        (&[OnDevice], &[Copy], &[None], &[Profiled]),
        (&[CrossDevice], &[Copy], &[None], &[Plain]),
    ];
}

impl Suite {
    /// Each suite holds the smaller ones. `Full` holds every series there is.
    pub fn series(self) -> Vec<Series> {
        [(Self::Quick, blocks::QUICK), (Self::Standard, blocks::STANDARD), (Self::Full, blocks::FULL)]
            .into_iter()
            .filter(|&(suite, _)| suite <= self)
            .flat_map(|(_, blocks)| blocks)
            .flat_map(|&(jobs, methods, flags, variants)| iproduct!(jobs, methods, flags, variants))
            .map(|(&job, &method, &flag, &variant)| Series { job, method, flag, variant })
            .sorted()
            .dedup()
            .collect()
    }

    pub fn sizes(self) -> Sizes {
        match self {
            Self::Quick => Sizes::range(Bytes::kib(4), Bytes::mib(16), 2),
            Self::Standard => Sizes::range(Bytes::kib(4), Bytes::mib(32), 2),
            Self::Full => Sizes::range(Bytes(64), Bytes::mib(256), 4),
        }
    }
}
