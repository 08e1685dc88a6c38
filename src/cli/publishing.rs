//! The files that are derived from a run.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    report,
    store::{Out, Run},
    text::remark,
};

/// Writes a new run's summary and page, and returns the page. A full disk must not cost the verdict that follows.
pub fn publish(out: &Out, run: &Run) -> Option<PathBuf> {
    or_warn(report::run::write_summary(run));
    or_warn(report::run::write_page(out, run))
}

fn or_warn<T>(written: Result<T>) -> Option<T> {
    written.inspect_err(|error| remark(format!("warning: {error:#}. `clbandwidth report` tries again"))).ok()
}
