//! What a program does in each frame.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Direction;
use crate::{
    case::{
        LARGEST_SIZE,
        axes::{Named, named},
    },
    units::{Bytes, Seconds},
};

/// The most frames that fall due in one run.
pub const MOST_FRAMES: usize = 500_000;
/// With fewer, two designs cannot be compared.
const FEWEST_FRAMES: f64 = 30.0;
/// In each direction.
const MOST_SIZES: usize = 32;

named! {
    /// Where a frame's data is on the host.
    Place, "place" { Array, InPlace, DmaBuf }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    /// A buffer of each size goes to the device in every frame.
    pub uploads: Vec<Bytes>,
    pub downloads: Vec<Bytes>,
    pub source: Place,
    pub sink: Place,
    pub fps: f64,
    /// A frame whose latency is longer is late.
    #[serde(rename = "budget_seconds")]
    pub budget: Seconds,
    /// What the kernel's work took at full clock, when it was sized.
    #[serde(rename = "kernel_seconds")]
    pub kernel: Seconds,
    #[serde(rename = "host_seconds")]
    pub host: Seconds,
    #[serde(flatten)]
    pub work: Work,
    /// About how long the run takes.
    #[serde(rename = "run_seconds")]
    pub duration: Seconds,
}

/// Fixed amounts of arithmetic, which a slower clock makes take longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    pub kernel_steps: u32,
    /// The work-items that each take `kernel_steps`.
    pub kernel_items: u32,
    pub host_steps: u64,
}

impl Workload {
    pub fn period(&self) -> Seconds {
        Seconds(1.0 / self.fps)
    }

    pub fn sizes(&self, direction: Direction) -> &[Bytes] {
        match direction {
            Direction::Upload => &self.uploads,
            Direction::Download => &self.downloads,
        }
    }

    pub fn place(&self, direction: Direction) -> Place {
        match direction {
            Direction::Upload => self.source,
            Direction::Download => self.sink,
        }
    }

    /// All that one frame moves.
    pub fn bytes(&self) -> Bytes {
        Bytes(self.uploads.iter().chain(&self.downloads).map(|size| size.0).sum())
    }

    /// Refuses what cannot be measured, in the words of the options. A stored workload is checked too.
    pub fn check(&self) -> Result<()> {
        let Self { fps, duration: Seconds(seconds), .. } = *self;
        ensure!(
            !self.uploads.is_empty() || !self.downloads.is_empty(),
            "say what a frame moves, with --upload, --download or both, as in --upload 1080p:nv12"
        );
        for direction in Direction::BOTH {
            let sizes = self.sizes(direction);
            ensure!(
                sizes.len() <= MOST_SIZES,
                "--{direction} has {} sizes, and the limit is {MOST_SIZES}",
                sizes.len()
            );
            ensure!(
                sizes.iter().all(|size| (Bytes(1)..=LARGEST_SIZE).contains(size)),
                "each size of --{direction} must be from one byte to {LARGEST_SIZE}"
            );
        }
        ensure!((0.01..=10_000.0).contains(&fps), "--fps is {fps}: give 0.01 to 10000 frames a second");
        ensure!((1.0..=86_400.0).contains(&seconds), "--seconds is {seconds}: give 1 to 86400");
        ensure!(self.budget.0 > 0.0 && self.budget.0.is_finite(), "--budget must be more than 0 ms");
        for (option, time) in [("--kernel-ms", self.kernel), ("--host-ms", self.host)] {
            ensure!((0.0..=1.0).contains(&time.0), "{option} is {}: give 0 to 1000", time.0 * 1e3);
        }
        ensure!(
            fps * seconds >= FEWEST_FRAMES,
            "at {fps} fps, {seconds} s hold too few frames to compare designs: give --seconds {} or more",
            (FEWEST_FRAMES / fps).ceil()
        );
        ensure!(
            fps * seconds <= MOST_FRAMES as f64,
            "at {fps} fps, {seconds} s hold more than the limit of {MOST_FRAMES} frames: give --seconds {} or less",
            (MOST_FRAMES as f64 / fps).floor()
        );
        Ok(())
    }
}

#[cfg(test)]
impl Workload {
    /// A mebibyte each way, for a minute.
    pub fn example(fps: f64) -> Self {
        Self {
            uploads: vec![Bytes::mib(1)],
            downloads: vec![Bytes::mib(1)],
            source: Place::Array,
            sink: Place::Array,
            fps,
            budget: Seconds(1.0 / fps),
            kernel: Seconds(0.0),
            host: Seconds(0.0),
            work: Work::default(),
            duration: Seconds(60.0),
        }
    }
}
