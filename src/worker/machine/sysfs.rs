//! Linux's one-value files. What is missing or unreadable is simply not known.

use std::{
    env, fs,
    path::{Path, PathBuf},
    str::FromStr,
};

/// A file or folder under `/sys`, `/proc` or `/dev`.
#[derive(Clone, Debug)]
pub struct Node(pub PathBuf);

impl Node {
    /// `/`, unless a container has the machine's files mounted somewhere else.
    pub fn root() -> Self {
        Self(env::var_os("CLBANDWIDTH_MACHINE_ROOT").map_or_else(|| "/".into(), PathBuf::from))
    }

    pub fn at(&self, below: &str) -> Self {
        Self(self.0.join(below))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// With links followed.
    pub fn resolved(&self) -> Self {
        Self(self.0.canonicalize().unwrap_or_else(|_| self.0.clone()))
    }

    /// Device-tree strings end in a zero byte, and all others in a newline.
    pub fn text(&self) -> Option<String> {
        let bytes = fs::read(&self.0).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.trim_matches(|c: char| c == '\0' || c.is_whitespace()).to_owned()).filter(|text| !text.is_empty())
    }

    pub fn number<T: FromStr>(&self) -> Option<T> {
        self.text()?.parse().ok()
    }

    /// The entries whose names start so, with `policy4` before `policy10`.
    pub fn children(&self, prefix: &str) -> Vec<Self> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut found: Vec<_> =
            entries.map(|entry| Self(entry.path())).filter(|node| node.name().starts_with(prefix)).collect();
        found.sort_by_key(|node| (node.name().len(), node.name()));
        found
    }

    /// The `key : value` lines of a file in `/proc`.
    pub fn fields(&self) -> Vec<(String, String)> {
        let text = self.text().unwrap_or_default();
        let pairs = text.lines().filter_map(|line| line.split_once(':'));
        pairs.map(|(key, value)| (key.trim().into(), value.trim().into())).collect()
    }

    pub fn field(&self, key: &str) -> Option<String> {
        self.fields().into_iter().find(|field| field.0 == key).map(|field| field.1)
    }
}
