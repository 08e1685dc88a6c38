//! A spell: frames of one design, one after another.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, Median};

use super::{Design, Direction};
use crate::{
    case::{
        Problem,
        axes::{Named, named},
    },
    setup::{ClockKind, Megahertz},
    units::Seconds,
};

named! {
    /// The stages of a run, in their order. measure/frame/schedule.rs says what each is for.
    Stage, "stage" { Trial, Weeding, Buffers, Paced, FlatOut }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pace {
    /// A frame falls due after each period, whether or not the one before is done.
    Every(Seconds),
    /// The same, but the host waits after the upload and after the kernel, which times the [`Parts`].
    InParts(Seconds),
    /// A frame falls due as soon as a set of buffers is free. Those of the first `warm_up` are not recorded.
    FlatOut { warm_up: Seconds },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpellPlan {
    pub design: Design,
    pub pace: Pace,
    /// Whether frames do the workload's work, or only move its data.
    pub does_work: bool,
    pub most_frames: usize,
    /// After this long, no frame is started beyond `fewest_frames`.
    pub limit: Seconds,
    pub fewest_frames: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// From the start of the spell, or in a run from the start of the run.
    pub due: Seconds,
    /// From `due` until the host began the frame.
    pub wait: Seconds,
    /// From `due` until the host had finished with the frame's output.
    pub latency: Seconds,
    /// Of all the process's threads since the frame before was done, so a driver that spins while idle counts.
    pub cpu: Seconds,
    pub parts: Option<Parts>,
}

/// What a frame's time went to. Each direction includes the host's and the device's pass over its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    pub upload: Seconds,
    pub kernel: Seconds,
    pub download: Seconds,
    pub host: Seconds,
}

impl Parts {
    pub fn of(self, direction: Direction) -> Seconds {
        match direction {
            Direction::Upload => self.upload,
            Direction::Download => self.download,
        }
    }
}

/// The mean frequency over a spell. Of several clocks of one kind, it is the highest.
pub type MeanClocks = BTreeMap<ClockKind, Megahertz>;

/// Timings of the host alone, taken with a paced spell. They tell a slower machine from a slower driver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// A copy of about a frame's size.
    pub memcpy: Seconds,
    /// How much later than asked for a sleep ended.
    pub wake: Seconds,
}

/// What a spell measured. It has at least one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    pub frames: Vec<Frame>,
    pub controls: Option<Controls>,
    pub clocks: MeanClocks,
}

/// A spell as a run holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Spell {
    pub stage: Stage,
    /// Counts from 1 in each stage. The spells of one pass are close together in time.
    pub pass: u32,
    pub design: Design,
    pub outcome: Result<Frames, Problem>,
}

impl Spell {
    /// None if the spell failed.
    pub fn frames(&self) -> &[Frame] {
        self.outcome.as_ref().map_or(&[], |measured| &measured.frames)
    }

    /// Frames a second, from when all sets of buffers were in use.
    pub fn rate(&self) -> Option<f64> {
        let [first, .., last] = self.frames().get(self.design.buffers..)? else { return None };
        let intervals = self.frames().len() - self.design.buffers - 1;
        let took = (last.due + last.wait) - (first.due + first.wait);
        (took.0 > 0.0).then(|| intervals as f64 / took.0)
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values = values.into_iter().collect_vec();
    (!values.is_empty()).then(|| Data::new(values).median())
}
