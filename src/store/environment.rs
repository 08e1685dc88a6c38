//! `environment.json`: everything about a run but its figures.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::file;
use crate::{
    case::{Case, FIRST_REVISION, Series, frame::Workload},
    setup::Setup,
    units::Bytes,
};

pub const FORMAT_VERSION: u32 = 1;
pub(super) const FILE: &str = "environment.json";
const LARGEST_FILE: Bytes = Bytes::mib(16);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub format_version: u32,
    pub method_revision: u32,
    /// Of the series that are past their first revision.
    #[serde(default)]
    pub revisions: BTreeMap<Series, u32>,
    pub tool_version: String,
    pub started: Timestamp,
    /// Stands in for `started` in sorting, where the clock was behind that of a run that was stored earlier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sorts_as: Option<Timestamp>,
    pub finished: bool,
    pub label: Option<String>,
    /// The user's name for this board, which keeps identical boards apart.
    pub board: Option<String>,
    /// The run that `ab` measured turn by turn with this one.
    pub partner: Option<String>,
    /// The variables that `ab` set for this side, as `NAME=VALUE`.
    #[serde(default)]
    pub settings: Vec<String>,
    pub seed: u32,
    pub rounds: u32,
    /// What may have disturbed the figures: throttling, another run at the same time.
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub setup: Setup,
    pub cases: Vec<Case>,
    /// What a run of `frame` measured, in place of cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workload: Option<Workload>,
}

impl Environment {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        ensure!(
            file::exists(&path),
            "{} is missing: a run is its whole folder, so keep the files together",
            path.display()
        );
        let read = || Self::parse(&file::read(&path, LARGEST_FILE)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        // A later format may differ in every other field.
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        let Version { format_version } = serde_json::from_str(text)?;
        ensure!(
            format_version <= FORMAT_VERSION,
            "it has format {format_version}, and this clbandwidth reads up to format {FORMAT_VERSION}: update clbandwidth"
        );
        Ok(serde_json::from_str(text)?)
    }

    /// Two runs measured a series in the same way if this is equal.
    pub fn revision(&self, series: Series) -> (u32, u32) {
        (self.method_revision, self.revisions.get(&series).copied().unwrap_or(FIRST_REVISION))
    }

    /// What runs are sorted by. Unlike `started`, it rises in the order in which the runs of a folder were made.
    pub fn order(&self) -> Timestamp {
        self.sorts_as.unwrap_or(self.started)
    }

    /// A run of `frame` has none.
    pub fn has_cases(&self) -> bool {
        !self.cases.is_empty()
    }

    pub fn planned_rows(&self) -> usize {
        self.cases.len().saturating_mul(self.rounds as usize)
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self)? + "\n";
        file::replace(&folder.join(FILE), json.as_bytes())
            .with_context(|| format!("cannot write {}", folder.join(FILE).display()))
    }
}
