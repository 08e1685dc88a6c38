//! How far a run is: a bar on a terminal, and a line for each round elsewhere.

use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::{case::Case, text::remark, units::Bytes};

pub struct Progress {
    bar: ProgressBar,
    rounds: u32,
}

impl Progress {
    pub fn new(to_do: impl Iterator<Item = Case>, rounds: u32) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {msg}").expect("the template is valid");
        Self { bar: ProgressBar::new(to_do.map(weight).sum()).with_style(style.progress_chars("=> ")), rounds }
    }

    pub fn case_done(&self, round: u32, case: Case) {
        self.bar.set_prefix(format!("round {round} of {}", self.rounds));
        self.bar.inc(weight(case));
        self.bar.set_message(format!("{:>16}", self.time_left()));
    }

    pub fn round_done(&self, round: u32) {
        if self.bar.is_hidden() {
            let left = if round < self.rounds { format!(", {}", self.time_left()) } else { String::new() };
            remark(format!("round {round} of {} done{left}", self.rounds));
        }
    }

    /// From the whole run so far, since the last few cases may all have been small ones.
    fn time_left(&self) -> String {
        let (done, all) = (self.bar.position().max(1) as f64, self.bar.length().unwrap_or(0) as f64);
        let left = self.bar.elapsed().as_secs_f64() * (all / done - 1.0).max(0.0);
        format!("{} left", HumanDuration(Duration::from_secs_f64(left)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Small cases are repeated, and so cost about as much as a transfer of a few mebibytes.
fn weight(case: Case) -> u64 {
    (case.size + Bytes::mib(4)).0
}
