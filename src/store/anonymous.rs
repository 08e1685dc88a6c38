//! Taking what is personal out of text: folders, addresses, and the names of users and hosts.

use std::{env, sync::LazyLock};

use anyhow::Result;
use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::Value;

/// JSON fields that say what was measured. A user called `debian` or `mali` must not change them, or a pack would
/// pass for another driver or other hardware.
const IDENTIFYING: &[&str] = &[
    "architecture",
    "board_model",
    "cases",
    "cpu_model",
    "device_version",
    "driver",
    "driver_version",
    "gpu_model",
    "import_extensions",
    "kind",
    "name",
    "partner",
    "platform",
    "platform_version",
    "status",
    "vendor",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// What stands before a path, its folders, which may have spaces in them, and its last part.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(^|-[IL]|\\[nrt]|[^\w/.~])((?:~\w*|\.+)?/+(?:[^\s/:;"][^/:;"\n]*/+)*)([^\s/:;,"'`()]+)"#)
});
/// A library or source file below a relative folder.
static RELATIVE_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\w[\w.-]*/(?:[\w.-]+/)*([\w.+-]+\.(?:so|icd|cl)\b)"));
/// Paths that tell of the hardware, and are the same for everyone.
static DEVICE_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"^/(sys/|dev/(mali|dri/|dma_heap|kgsl|nvidia))\S*$"));
static LIBRARY: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.(so[.\d]*|icd)\.?$"));
/// `user@host`, and IPv4.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.+-]+@[\w.-]+|\b\d{1,3}(\.\d{1,3}){3}\b"));

pub struct Anonymiser {
    /// Longest first.
    names: Vec<Regex>,
}

impl Anonymiser {
    /// Knows this machine's user and host, and those that a worker's command names, as `ssh me@board clbandwidth` does.
    pub fn new(worker: &[String]) -> Result<Self> {
        let users = ["USER", "LOGNAME", "SUDO_USER"].into_iter().filter_map(|name| env::var(name).ok());
        let home = env::home_dir().and_then(|home| Some(home.file_name()?.to_string_lossy().into_owned()));
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let arguments = worker.iter().skip(1).dropping_back(1).filter(|word| !word.starts_with('-'));
        let remote = arguments.flat_map(|word| word.split('@')).map(String::from);
        Self::of_names(users.chain(home).chain([host]).chain(remote))
    }

    fn of_names(names: impl Iterator<Item = String>) -> Result<Self> {
        let names = names.filter(|name| name.contains(char::is_alphabetic)).sorted_by_key(String::len).rev();
        let as_word = |name: String| Regex::new(&format!(r"(?i)(\b|_){}(\b|_)", regex::escape(&name)));
        Ok(Self { names: names.map(as_word).try_collect()? })
    }

    pub fn text(&self, text: &str) -> String {
        let text = ADDRESS.replace_all(&without_folders(text), "...").into_owned();
        self.names.iter().fold(text, |text, name| name.replace_all(&text, "${1}...${2}").into_owned())
    }

    pub fn json(&self, text: &str) -> Result<String> {
        let mut value = serde_json::from_str(text)?;
        self.visit(&mut value, "");
        Ok(serde_json::to_string_pretty(&value)? + "\n")
    }

    fn visit(&self, value: &mut Value, field: &str) {
        match value {
            Value::String(text) if IDENTIFYING.contains(&field) => *text = without_folders(text),
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.visit(item, field)),
            Value::Object(fields) => fields.iter_mut().for_each(|(field, item)| self.visit(item, field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

/// Of a path, only the name of a library is kept. Any other last part may be a user's name, as in `/home/me`.
fn without_folders(text: &str) -> String {
    let text = PATH.replace_all(text, |found: &Captures| {
        let (whole, [before, folders, last]) = found.extract();
        if DEVICE_PATH.is_match(&format!("{folders}{last}")) {
            whole.to_owned()
        } else if LIBRARY.is_match(last) {
            format!("{before}.../{last}")
        } else {
            format!("{before}...")
        }
    });
    RELATIVE_PATH.replace_all(&text, ".../$1").into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn no_folder_of_a_path_is_left(
            before in "(cannot load |X=|in \"|\\(|-I|/usr/lib:|file://|)",
            path in "(~|\\.\\.|/home|/media/My Disk)/(Zoë|zed smith|zed's)/(lib/)?(libmali\\.so\\.1|cache|zed)",
            after in "(: no such file|\"|\\)|)",
        ) {
            let text = without_folders(&format!("{before}{path}{after}"));
            prop_assert!(!["Zoë", "zed", "smith", "Disk"].iter().any(|word| text.contains(word)), "{}", text);
            prop_assert_eq!(text.contains("libmali.so.1"), path.contains("libmali"));
        }
    }

    #[test]
    fn names_go_from_notes_but_not_from_what_was_measured() {
        let anonymiser = Anonymiser::of_names(["debian", "map"].map(String::from).into_iter()).unwrap();
        let facts = r#"{"driver_version": "3.1+debian", "cases": ["upload/map/none/plain/4KiB"], "heap": "/dev/dma_heap/system", "rate": "2 GB/s / 3"}"#;
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert_eq!(parse(&anonymiser.json(facts).unwrap()), parse(facts));
        assert_eq!(
            anonymiser.text("Debian as me@box.lan at 10.0.0.7, me/libmali.so"),
            "... as ... at ..., .../libmali.so"
        );
    }
}
