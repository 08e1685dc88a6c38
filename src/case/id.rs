//! Series and cases, and their ids: `upload/map/none/plain` and `upload/map/none/plain/4KiB`.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};
use itertools::Itertools;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Flag, Job, Method, Named, Variant, parse_size};
use crate::units::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct Series {
    pub job: Job,
    pub method: Method,
    pub flag: Flag,
    pub variant: Variant,
}

impl Series {
    /// `memcpy` between two arrays: the first control, and the scale for unified memory.
    pub const CONTROL: Self = Self::plain(Job::Host, Method::Memcpy);
    /// They never go through the driver, so they show what the machine alone did. Every run has them at every size.
    pub const CONTROLS: [Self; 3] =
        [Self::CONTROL, Self::plain(Job::Host, Method::MemcpyParallel), Self::plain(Job::Host, Method::Wake)];
    /// A kernel of one work-item, and the wait for it.
    pub const LAUNCH: Self = Self::plain(Job::Launch, Method::Kernel);

    const fn plain(job: Job, method: Method) -> Self {
        Self::new(job, method, Flag::None, Variant::Plain)
    }

    pub fn is_control(self) -> bool {
        self.job == Job::Host
    }

    pub const fn new(job: Job, method: Method, flag: Flag, variant: Variant) -> Self {
        Self { job, method, flag, variant }
    }

    pub const fn at(self, size: Bytes) -> Case {
        Case { series: self, size }
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{}/{}/{}/{}", self.job, self.method, self.flag, self.variant))
    }
}

impl FromStr for Series {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let (job, method, flag, variant) =
            id.split('/').collect_tuple().with_context(|| format!("{id:?} is not job/method/flag/variant"))?;
        Ok(Self::new(Job::parse(job)?, Method::parse(method)?, Flag::parse(flag)?, Variant::parse(variant)?))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct Case {
    pub series: Series,
    pub size: Bytes,
}

impl Case {
    /// The bytes that a bandwidth counts. A bare map, a launch and a wake-up move none. A duplex transfer has two
    /// payloads, as has a copy to an image and back.
    pub fn payload(self) -> Option<Bytes> {
        match self.series.job {
            Job::MapCall | Job::Launch => None,
            Job::Host if self.series.method == Method::Wake => None,
            Job::Duplex => Some(self.size * 2),
            Job::OnDevice if self.series.method == Method::ImageCopy => Some(self.size * 2),
            _ => Some(self.size),
        }
    }

    /// The last part of the id.
    pub fn size_id(self) -> String {
        let (count, unit) = self.size.exact();
        format!("{count}{unit}")
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{}/{}", self.series, self.size_id()))
    }
}

impl FromStr for Case {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        let (series, size) =
            id.rsplit_once('/').with_context(|| format!("{id:?} is not job/method/flag/variant/size"))?;
        Ok(series.parse::<Series>()?.at(parse_size(size)?))
    }
}
