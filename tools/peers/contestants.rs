//! The three programs that are timed: clbandwidth's worker, the hand-written loop and clpeak.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};
use clbandwidth::{
    case::Case,
    measure::{Session, devices::Target, rounds},
    protocol::Effort,
    units::{Bytes, GbPerS, Seconds},
};

/// A fresh process of our own and one of the loop.
pub struct Contestants<'a> {
    ours: Session<'a>,
    by_hand: Child,
}

impl<'a> Contestants<'a> {
    pub fn start(target: &'a Target, by_hand: &Path) -> Result<Self> {
        let by_hand =
            Command::new(by_hand).arg(&target.device.name).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        Ok(Self {
            ours: Session::new(target, &[]),
            by_hand: by_hand.context("cannot start the loop; `make peers` builds it")?,
        })
    }

    pub fn ours(&mut self, case: Case) -> Result<Seconds> {
        let effort = Effort { transfers: transfers(case.size), fill: Seconds(0.0), check: true };
        Ok(rounds::timing(self.ours.time(case, effort)?.with_context(|| case.to_string())?).seconds)
    }

    pub fn by_hand(&mut self, series: &str, size: Bytes) -> Result<Seconds> {
        let (input, output) =
            self.by_hand.stdin.as_mut().zip(self.by_hand.stdout.as_mut()).context("the loop has no pipes")?;
        writeln!(input, "{series} {} {}", size.0, transfers(size))?;
        let answer = BufReader::new(output).lines().next().context("the loop has ended")??;
        Ok(Seconds(answer.parse()?))
    }
}

impl Drop for Contestants<'_> {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.by_hand.wait();
    }
}

/// Enough for the scheduler to forget how the program was woken, which differs between the two.
fn transfers(size: Bytes) -> u64 {
    (Bytes::mib(64).0 / size.0).clamp(5, 151)
}

/// The better of its blocking and non-blocking figures, for writing and for reading.
pub fn clpeak(command: &str) -> Result<[GbPerS; 2]> {
    let words = shell_words::split(command)?;
    let (program, arguments) = words.split_first().context("--clpeak is empty")?;
    let output =
        Command::new(program).args(arguments).arg("--transfer-bandwidth").output().context("cannot start clpeak")?;
    let text = String::from_utf8_lossy(&output.stdout);
    let best = |call: &str| {
        let figures = text
            .lines()
            .filter(|line| line.trim().starts_with(call))
            .filter_map(|line| line.split_once(':')?.1.trim().parse().ok());
        figures.reduce(f64::max).map(GbPerS).with_context(|| format!("clpeak gave no {call}:\n{text}"))
    };
    Ok([best("enqueueWriteBuffer")?, best("enqueueReadBuffer")?])
}
