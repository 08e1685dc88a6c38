//! What Criterion's command line asks for, which its API does not tell.

use std::{env, process::Command};

use anyhow::{Result, ensure};
use clbandwidth::case::Case;

/// Set for the listing that [`Arguments::selected_cases`] starts.
const FOR_PARENT: &str = "CLBANDWIDTH_BENCH_LISTS_FOR_PARENT";

pub struct Arguments(Vec<String>);

impl Arguments {
    pub fn get() -> Self {
        Self(env::args().skip(1).collect())
    }

    pub fn has(&self, option: &str) -> bool {
        self.0.iter().any(|argument| name(argument) == option)
    }

    pub fn names_a_baseline(&self) -> bool {
        let options = ["--baseline", "--save-baseline", "-b", "-s"];
        self.0.iter().any(|argument| options.iter().any(|option| argument.starts_with(option)))
    }

    /// Whether Criterion takes new samples, as opposed to testing, profiling or loading old ones.
    pub fn measures(&self) -> bool {
        self.has("--bench") && !["--test", "--profile-time", "--load-baseline"].iter().any(|option| self.has(option))
    }

    /// Such a listing includes the cases that only some devices have.
    pub fn lists_for_parent(&self) -> bool {
        env::var_os(FOR_PARENT).is_some()
    }

    /// Has Criterion list what its filter selects, by starting this program again.
    pub fn selected_cases(&self) -> Result<Vec<Case>> {
        // These two options cannot go with `--list`.
        let kept = self.0.iter().enumerate().filter(|&(index, argument)| {
            let is_its_value = index > 0 && self.0[index - 1] == "--profile-time";
            !is_its_value && !["--test", "--profile-time"].contains(&name(argument))
        });
        let listing = Command::new(env::current_exe()?)
            .env(FOR_PARENT, "1")
            .arg("--list")
            .args(kept.map(|(_, argument)| argument))
            .output()?;
        ensure!(listing.status.success(), "cannot list the cases: {}", String::from_utf8_lossy(&listing.stderr));
        String::from_utf8(listing.stdout)?
            .lines()
            .filter_map(|line| line.strip_suffix(": benchmark"))
            .map(str::parse)
            .collect()
    }
}

fn name(argument: &str) -> &str {
    argument.split_once('=').map_or(argument, |(name, _)| name)
}
