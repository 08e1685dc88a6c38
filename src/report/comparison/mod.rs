//! A comparison for people and for machines.

mod charts;
mod circumstances;
mod conclusion;
mod json;
mod junit;
mod lines;
mod markdown;
mod page;
mod text;
mod wording;

use anyhow::Result;
pub(super) use json::run as run_json;
pub use lines::{change, changes, loss, obstacle, status_change};
pub use page::{folder_name, publish};
pub use text::short;
pub use wording::{Section, Test, Wording, title};

use crate::analysis::verdict::Comparison;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Junit,
}

pub fn render(comparison: &Comparison, format: Format) -> Result<String> {
    Wording::of(comparison).render(format, || json::value(comparison))
}

impl Wording {
    /// JSON holds figures and not words, so the caller makes it.
    pub fn render(&self, format: Format, json: impl FnOnce() -> serde_json::Value) -> Result<String> {
        match format {
            Format::Text => Ok(text::render(self)),
            Format::Json => Ok(serde_json::to_string_pretty(&json())?),
            Format::Markdown => Ok(markdown::render(self)),
            Format::Junit => junit::render(self),
        }
    }
}
