//! `environment.json`: everything about a run but its figures.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{case::Case, setup::Setup};

pub const FORMAT_VERSION: u32 = 1;
pub(super) const FILE: &str = "environment.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub format_version: u32,
    pub method_revision: u32,
    pub tool_version: String,
    pub started: Timestamp,
    pub finished: bool,
    pub label: Option<String>,
    /// The user's name for this board, which keeps identical boards apart.
    pub board: Option<String>,
    /// The run that `ab` measured turn by turn with this one.
    pub partner: Option<String>,
    pub seed: u32,
    pub rounds: u32,
    /// What may have disturbed the figures: throttling, another run at the same time.
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub setup: Setup,
    pub cases: Vec<Case>,
}

impl Environment {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Replaces the file in one step, so that a power cut leaves the old one or the new one.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let (draft, path) = (folder.join("environment.json.new"), folder.join(FILE));
        let write = || {
            let mut file = fs::File::create(&draft)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            fs::File::open(folder)?.sync_all()
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
