//! Self-contained HTML pages, with their charts beside them as files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use minijinja::{Environment, UndefinedBehavior, Value, context, escape_formatter, syntax::SyntaxConfig, value::Serde};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde::Serialize;

use super::chart::{Chart, Colour};
use crate::{store::Out, text::printable};

const FILE: &str = "index.html";
const SHARED_TEMPLATES: [(&str, &str); 8] = [
    ("base.html", include_str!("templates/base.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("advice.html", include_str!("templates/advice.html")),
    ("size_box.html", include_str!("templates/size_box.html")),
    ("size_box.js", include_str!("templates/size_box.js")),
    ("sizes.js", include_str!("templates/sizes.js")),
    ("page.css", include_str!("templates/page.css")),
    ("page.js", include_str!("templates/page.js")),
];

/// Text, with the page that it names if there is one.
#[derive(Serialize)]
pub struct Link {
    text: String,
    href: Option<String>,
}

impl Link {
    /// From a page in one folder of `plots/` to the page in another.
    pub fn to(out: &Out, folder: &str, text: impl Into<String>) -> Self {
        let href = exists(out, folder).then(|| format!("../{}/{FILE}", utf8_percent_encode(folder, NON_ALPHANUMERIC)));
        Self { text: text.into(), href }
    }

    pub fn exists(&self) -> bool {
        self.href.is_some()
    }
}

/// Whether this folder of `plots/` has a page.
pub fn exists(out: &Out, folder: &str) -> bool {
    out.plots(folder).join(FILE).is_file()
}

/// Writes each chart's files and `index.html` into `folder`, and returns the page's path.
///
/// `template` extends `base.html`. It sees the fields of `content`, and `charts`, each of which the macro `figure` of
/// `parts.html` shows. Whatever it prints is escaped.
pub fn write(folder: &Path, template: &str, charts: &[Chart], content: impl Serialize) -> Result<PathBuf> {
    fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    let charts: Vec<Value> =
        charts.par_iter().map(|chart| chart.save(folder).and_then(|()| chart.figure())).collect::<Result<_>>()?;

    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => escape_formatter(out, state, &printable(text).into()),
        _ => escape_formatter(out, state, value),
    });
    SHARED_TEMPLATES.iter().try_for_each(|(name, source)| templates.add_template(name, source))?;
    let variables = context! { charts, plot_colours => Value::from_safe_string(Colour::theme_rules()), version => env!("CARGO_PKG_VERSION"), ..Serde(content) };
    let page = templates.render_named_str(FILE, template, variables)?;

    let path = folder.join(FILE);
    fs::write(&path, page).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
