//! Self-contained HTML pages, with their charts beside them as files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use minijinja::{Environment, UndefinedBehavior, Value, context, escape_formatter, syntax::SyntaxConfig, value::Serde};
use rayon::prelude::*;
use serde::Serialize;

use super::chart::Chart;
use crate::text::printable;

const SHARED_TEMPLATES: [(&str, &str); 5] = [
    ("base.html", include_str!("templates/base.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("advice.html", include_str!("templates/advice.html")),
    ("page.css", include_str!("templates/page.css")),
    ("page.js", include_str!("templates/page.js")),
];

/// Writes each chart's files and `index.html` into `folder`, and returns the page's path.
///
/// `template` extends `base.html`. It sees the fields of `content`, and `charts`, each of which the macro `figure` of
/// `parts.html` shows. Whatever it prints is escaped.
pub fn write(folder: &Path, template: &str, charts: &[Chart], content: impl Serialize) -> Result<PathBuf> {
    fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    let charts: Vec<Value> =
        charts.par_iter().map(|chart| chart.save(folder).and_then(|()| chart.inline())).collect::<Result<_>>()?;

    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => escape_formatter(out, state, &printable(text).into()),
        _ => escape_formatter(out, state, value),
    });
    SHARED_TEMPLATES.iter().try_for_each(|(name, source)| templates.add_template(name, source))?;
    let variables = context! { charts, version => env!("CARGO_PKG_VERSION"), ..Serde(content) };
    let page = templates.render_named_str("index.html", template, variables)?;

    let path = folder.join("index.html");
    fs::write(&path, page).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
