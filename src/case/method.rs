//! What is known about each method. The suites, the worker, the advice and the reports all take it from here.

use super::{
    Feature,
    Flag::{self, AllocHostPtr, CopyHostPtr, UseHostPtr},
    Job::{self, CrossDevice, Download, Duplex, Host, Launch, MapCall, OnDevice, RoundTrip, Upload},
    Method,
    Suite::{self, Full, Quick, Standard},
    Variant::{self, *},
};

pub struct Facts {
    /// What a program calls to upload and to download in this way. On the device or the host, the two are the same.
    pub calls: [&'static str; 2],
    /// What a device must have.
    pub needs: Option<Feature>,
    /// Whether several host threads copy, where the transfer is large enough.
    pub uses_threads: bool,
    pub series: &'static [Combinations],
}

/// The smallest suite that has them, and a series for each combination of the listed values.
pub type Combinations = (Suite, &'static [Job], &'static [Flag], &'static [Variant]);

const BOTH_WAYS: &[Job] = &[Upload, Download];
const NO_FLAG: &[Flag] = &[Flag::None];
const ALL_FLAGS: &[Flag] = &[Flag::None, AllocHostPtr, CopyHostPtr, UseHostPtr];
/// `copy-host-ptr` matters only when the buffer is created.
const LASTING_FLAGS: &[Flag] = &[Flag::None, AllocHostPtr, UseHostPtr];

const READ_WRITE: &[Combinations] = &[
    (Quick, BOTH_WAYS, NO_FLAG, &[EndToEnd, InPlace]),
    (Standard, BOTH_WAYS, ALL_FLAGS, &[Plain]),
    (Standard, BOTH_WAYS, LASTING_FLAGS, &[EndToEnd, InPlace]),
    (Standard, BOTH_WAYS, NO_FLAG, &[Pinned, PinnedInPlace, Scalar]),
    (Standard, &[Upload], NO_FLAG, &[Fresh]),
    (Full, BOTH_WAYS, NO_FLAG, &[Blocking, Async, OutOfOrder, Hinted, Misaligned, Hot, Profiled]),
    (Full, &[Download], NO_FLAG, &[NonBlocking]),
    (Full, &[RoundTrip], NO_FLAG, &[EndToEnd]),
    (Full, &[Duplex], NO_FLAG, &[Plain, Pinned]),
];

const MAP: &[Combinations] = &[
    (Quick, BOTH_WAYS, &[AllocHostPtr], &[EndToEnd, InPlace]),
    (Standard, BOTH_WAYS, ALL_FLAGS, &[Plain]),
    (Standard, BOTH_WAYS, LASTING_FLAGS, &[EndToEnd, InPlace, Scalar]),
    (Standard, &[Upload], &[AllocHostPtr], &[Fresh]),
    (Standard, &[MapCall], LASTING_FLAGS, &[Plain]),
    (Full, BOTH_WAYS, &[AllocHostPtr], &[Hinted, Misaligned, Hot, Profiled]),
    (Full, &[Upload], &[AllocHostPtr], &[MapKeep]),
    (Full, &[RoundTrip], &[AllocHostPtr, UseHostPtr], &[EndToEnd]),
];

const COPY: &[Combinations] = &[
    (Standard, BOTH_WAYS, ALL_FLAGS, &[Plain]),
    (Standard, BOTH_WAYS, &[AllocHostPtr], &[EndToEnd, InPlace, Scalar]),
    (Standard, &[OnDevice], &[Flag::None, AllocHostPtr], &[Plain]),
    (Full, &[OnDevice], NO_FLAG, &[Profiled]),
    (Full, &[CrossDevice], NO_FLAG, &[Plain]),
];

const SVM: &[Combinations] = &[(Full, BOTH_WAYS, NO_FLAG, &[EndToEnd, InPlace, Scalar])];

const IMPORT: &[Combinations] =
    &[(Standard, BOTH_WAYS, NO_FLAG, &[InPlace, Scalar]), (Standard, &[Upload], NO_FLAG, &[Fresh])];

const CONTROL: &[Combinations] = &[(Quick, &[Host], NO_FLAG, &[Plain])];

impl Method {
    pub const fn facts(self) -> Facts {
        match self {
            Self::ReadWrite => Facts::new(["clEnqueueWriteBuffer", "clEnqueueReadBuffer"], READ_WRITE),
            Self::Map => Facts::new(["clEnqueueMapBuffer"; 2], MAP),
            Self::Copy => Facts::new(["clEnqueueCopyBuffer"; 2], COPY),
            Self::Create => {
                Facts::new(["clCreateBuffer"; 2], &[(Standard, &[Upload], &[CopyHostPtr, UseHostPtr], &[Fresh])])
            }
            Self::SvmCoarse => Facts::new(["clEnqueueSVMMap"; 2], SVM).needing(Feature::SvmCoarse),
            Self::SvmFine => Facts::new(["clSVMAlloc"; 2], SVM).needing(Feature::SvmFine),
            Self::ImportHost => Facts::new(["clImportMemoryARM"; 2], IMPORT).needing(Feature::ImportHost),
            Self::ImportDmaBuf => Facts::new(["clImportMemoryARM"; 2], IMPORT).needing(Feature::ImportDmaBuf),
            Self::ImportHardwareBuffer => {
                Facts::new(["clImportMemoryARM"; 2], IMPORT).needing(Feature::ImportHardwareBuffer)
            }
            Self::MapParallel => {
                Facts::new(["clEnqueueMapBuffer"; 2], &[(Standard, BOTH_WAYS, &[AllocHostPtr], &[Plain, EndToEnd])])
                    .with_threads()
            }
            Self::Staged => Facts::new(
                ["clEnqueueWriteBuffer", "clEnqueueReadBuffer"],
                &[(Standard, BOTH_WAYS, NO_FLAG, &[Plain, EndToEnd])],
            )
            .with_threads(),
            Self::Kernel => {
                Facts::new(["clEnqueueNDRangeKernel"; 2], &[(Standard, &[OnDevice, Launch], NO_FLAG, &[Plain])])
            }
            Self::Fill => Facts::new(["clEnqueueFillBuffer"; 2], &[(Full, &[OnDevice], NO_FLAG, &[Plain])]),
            Self::Rect => Facts::new(
                ["clEnqueueWriteBufferRect", "clEnqueueReadBufferRect"],
                &[(Full, BOTH_WAYS, NO_FLAG, &[Plain])],
            ),
            Self::ImageReadWrite => {
                Facts::new(["clEnqueueWriteImage", "clEnqueueReadImage"], &[(Full, BOTH_WAYS, NO_FLAG, &[Plain])])
                    .needing(Feature::Images)
            }
            Self::ImageMap => {
                Facts::new(["clEnqueueMapImage"; 2], &[(Full, BOTH_WAYS, &[Flag::None, AllocHostPtr], &[Plain])])
                    .needing(Feature::Images)
            }
            Self::ImageCopy => Facts::new(
                ["clEnqueueCopyBufferToImage", "clEnqueueCopyImageToBuffer"],
                &[(Full, BOTH_WAYS, &[AllocHostPtr], &[Plain]), (Full, &[OnDevice], NO_FLAG, &[Plain])],
            )
            .needing(Feature::Images),
            Self::Memcpy => Facts::new(["memcpy"; 2], CONTROL),
            Self::MemcpyParallel => Facts::new(["memcpy"; 2], CONTROL).with_threads(),
            Self::Wake => Facts::new(["futex"; 2], CONTROL),
        }
    }
}

impl Facts {
    const fn new(calls: [&'static str; 2], series: &'static [Combinations]) -> Self {
        Self { calls, needs: None, uses_threads: false, series }
    }

    const fn needing(self, feature: Feature) -> Self {
        Self { needs: Some(feature), ..self }
    }

    const fn with_threads(self) -> Self {
        Self { uses_threads: true, ..self }
    }
}
