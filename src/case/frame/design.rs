//! The ways in which a program could move its frames.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Place, Workload};
use crate::case::{Flag, Job, Method, Named, Series, Variant};

/// One frame can be uploading, one in the kernel and one downloading.
pub const MOST_BUFFERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Direction {
    Upload,
    Download,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Upload, Self::Download];

    pub fn job(self) -> Job {
        match self {
            Self::Upload => Job::Upload,
            Self::Download => Job::Download,
        }
    }
}

/// A way to move data in one direction: `map/alloc-host-ptr`. Simpler ways come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct Way {
    pub method: Method,
    pub flag: Flag,
}

impl Way {
    pub const PLAIN: Self = Self { method: Method::ReadWrite, flag: Flag::None };

    /// Whether it makes a memory object over the caller's array for each frame.
    pub fn wraps(self, place: Place) -> bool {
        matches!(self.method, Method::Create | Method::ImportHost) && place == Place::Array
    }

    /// The series whose transfers it makes.
    pub fn series(self, direction: Direction, place: Place) -> Series {
        let variant = if self.wraps(place) { Variant::Fresh } else { Variant::EndToEnd };
        Series::new(direction.job(), self.method, self.flag, variant)
    }

    /// The ways that compete in one direction of a workload. A run that is short of time tries only the first.
    pub fn candidates(workload: &Workload, direction: Direction) -> Vec<Self> {
        use Place::{Array, DmaBuf, InPlace};
        const ANY: &[Place] = &[Array, InPlace, DmaBuf];
        // The CPU's mapping of a dma-buf cannot be wrapped or imported as host memory.
        const OWN_MEMORY: &[Place] = &[Array, InPlace];
        // Data that is made or read in place leaves nothing for threads to copy.
        const COPIED: &[Place] = &[Array, DmaBuf];
        let uploaded_array: &[Place] = if direction == Direction::Upload { &[Array] } else { &[] };
        let ways = [
            (Method::ReadWrite, Flag::None, ANY),
            (Method::Map, Flag::AllocHostPtr, ANY),
            (Method::ImportDmaBuf, Flag::None, ANY),
            (Method::ImportHost, Flag::None, OWN_MEMORY),
            (Method::Create, Flag::UseHostPtr, &[Array]),
            (Method::Staged, Flag::None, COPIED),
            (Method::Copy, Flag::AllocHostPtr, ANY),
            (Method::Map, Flag::None, ANY),
            (Method::MapParallel, Flag::AllocHostPtr, COPIED),
            (Method::ImportHardwareBuffer, Flag::None, &[InPlace]),
            (Method::Map, Flag::UseHostPtr, ANY),
            (Method::ReadWrite, Flag::AllocHostPtr, ANY),
            (Method::ReadWrite, Flag::UseHostPtr, ANY),
            (Method::Create, Flag::CopyHostPtr, uploaded_array),
        ];
        let fits =
            |places: &[Place]| !workload.sizes(direction).is_empty() && places.contains(&workload.place(direction));
        ways.into_iter().filter(|(.., places)| fits(places)).map(|(method, flag, _)| Self { method, flag }).collect()
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.method, self.flag)
    }
}

impl FromStr for Way {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let (method, flag) = id.split_once('/').with_context(|| format!("{id:?} is not method/flag"))?;
        Ok(Self { method: Method::parse(method)?, flag: Flag::parse(flag)? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Design {
    /// `None` leaves the direction out.
    pub upload: Option<Way>,
    pub download: Option<Way>,
    /// The sets of buffers, and so the most frames in flight.
    pub buffers: usize,
}

impl Design {
    /// Read and write with one set of buffers: what most programs do.
    pub fn plain(workload: &Workload) -> Self {
        let way = |direction| (!workload.sizes(direction).is_empty()).then_some(Way::PLAIN);
        Self { upload: way(Direction::Upload), download: way(Direction::Download), buffers: 1 }
    }

    pub fn one_way(direction: Direction, way: Way) -> Self {
        let only = |this| (direction == this).then_some(way);
        Self { upload: only(Direction::Upload), download: only(Direction::Download), buffers: 1 }
    }

    pub fn way(self, direction: Direction) -> Option<Way> {
        match direction {
            Direction::Upload => self.upload,
            Direction::Download => self.download,
        }
    }

    pub fn with_buffers(self, buffers: usize) -> Self {
        Self { buffers, ..self }
    }

    /// Less is simpler: fewer buffers, then the less simple of its ways, then the other.
    pub fn complexity(self) -> impl Ord {
        (self.buffers, self.upload.max(self.download), self.upload.min(self.download), self.upload)
    }
}

/// Its id: `frame/map/none/read-write/none/2`, with `none/none` for a direction that is left out.
impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let id = |way: Option<Way>| way.map_or("none/none".into(), |way| way.to_string());
        write!(f, "frame/{}/{}/{}", id(self.upload), id(self.download), self.buffers)
    }
}
