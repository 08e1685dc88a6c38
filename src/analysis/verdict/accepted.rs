//! Regressions that the user knows of, and lets through.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use itertools::Itertools;

use super::Percent;

/// One `--accept`.
#[derive(Clone, Debug, PartialEq)]
pub struct Acceptance {
    /// An id, or its first parts.
    pattern: String,
    allows: Allows,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Allows {
    SlowdownUpTo(Percent),
    Loss,
}

impl FromStr for Acceptance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "write it as PATTERN=PERCENT or NAME=lost, such as on-device/kernel=70% or svm-fine=lost";
        let text = text.to_lowercase();
        let (pattern, value) = text.split_once('=').context(FORM)?;
        let allows = match value.trim() {
            "lost" => Allows::Loss,
            percent => Allows::SlowdownUpTo(percent.parse().ok().context(FORM)?),
        };
        let pattern = pattern.trim().trim_end_matches('/').to_owned();
        ensure!(!pattern.is_empty(), FORM);
        Ok(Self { pattern, allows })
    }
}

impl Acceptance {
    fn matches(&self, id: &str) -> bool {
        id.to_lowercase().strip_prefix(&self.pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Accepted(pub Vec<Acceptance>);

impl Accepted {
    /// How much slower it may be. Of several patterns that match, the longest decides.
    pub fn limit(&self, id: &str) -> Option<Percent> {
        let limits = self.0.iter().filter(|it| it.matches(id)).filter_map(|it| match it.allows {
            Allows::SlowdownUpTo(limit) => Some((it.pattern.len(), limit)),
            Allows::Loss => None,
        });
        limits.max_by_key(|&(length, _)| length).map(|(_, limit)| limit)
    }

    /// Whether a series or a feature may be gone.
    pub fn allows_loss(&self, id: &str) -> bool {
        self.0.iter().any(|it| it.allows == Allows::Loss && it.matches(id))
    }

    /// Fails if a pattern matches none of `ids`, since it is then mistyped or out of date.
    pub fn check(&self, ids: &[String]) -> Result<()> {
        self.check_with_features(ids, &[])
    }

    pub(super) fn check_with_features(&self, ids: &[String], features: &[String]) -> Result<()> {
        for acceptance in &self.0 {
            let features = if acceptance.allows == Allows::Loss { features } else { &[] };
            let starts = ids.iter().filter_map(|id| id.split('/').next()).chain(features.iter().map(String::as_str));
            ensure!(
                ids.iter().chain(features).any(|id| acceptance.matches(id)),
                "--accept {:?} matches nothing in these runs. Give an id or its first parts, starting with one of: {}",
                acceptance.pattern,
                starts.unique().join(", ")
            );
        }
        Ok(())
    }
}
