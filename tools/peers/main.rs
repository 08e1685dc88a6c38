//! Times clbandwidth, clpeak and a hand-written C loop turn by turn, and prints the ratios. `make peers` runs it.

mod contestants;
mod frames;
mod recipes;
mod staged;

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use clbandwidth::{
    case::{Case, Series, Sizes, Suite, parse_size},
    cli::DriverOptions,
    measure::devices::{self, Target},
    units::{Bytes, Seconds},
};
use contestants::Contestants;
use itertools::{Itertools, iproduct};
use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    statistics::Statistics,
};

/// What the hand-written loop does too.
const PLAIN: [&str; 9] = [
    "upload/read-write/none/plain",
    "download/read-write/none/plain",
    "upload/map/none/plain",
    "download/map/none/plain",
    "upload/map/alloc-host-ptr/plain",
    "download/map/alloc-host-ptr/plain",
    "upload/read-write/none/pinned",
    "download/read-write/none/pinned",
    "on-device/copy/none/plain",
];

/// Each tuned series, and the plain one that it is meant to beat.
const TUNED: [[&str; 2]; 9] = [
    ["upload/map-parallel/alloc-host-ptr/plain", "upload/map/alloc-host-ptr/plain"],
    ["upload/map-parallel/alloc-host-ptr/end-to-end", "upload/map/alloc-host-ptr/end-to-end"],
    ["download/map-parallel/alloc-host-ptr/plain", "download/map/alloc-host-ptr/plain"],
    ["download/map-parallel/alloc-host-ptr/end-to-end", "download/map/alloc-host-ptr/end-to-end"],
    ["upload/staged/none/plain", "upload/read-write/none/plain"],
    ["upload/staged/none/end-to-end", "upload/read-write/none/end-to-end"],
    ["download/staged/none/plain", "download/read-write/none/plain"],
    ["download/staged/none/end-to-end", "download/read-write/none/end-to-end"],
    ["on-device/kernel/none/plain", "on-device/copy/none/plain"],
];

#[derive(Parser)]
struct Options {
    #[arg(value_enum, default_values = ["plain", "tuned", "staged", "recipes", "peak", "frames"])]
    contests: Vec<Contest>,
    #[arg(long, default_value = "target/release/clbandwidth")]
    clbandwidth: PathBuf,
    #[arg(long, default_value = "target/loop")]
    by_hand: PathBuf,
    #[arg(long, default_value = "target/paced")]
    paced: PathBuf,
    /// With the options that make it take the same device, such as "clpeak -p 1 -d 0"
    #[arg(long, default_value = "clpeak")]
    clpeak: String,
    /// The size that clpeak takes: 512MiB on a CPU, and 2GiB on a large GPU
    #[arg(long, default_value = "512MiB", value_parser = parse_size)]
    peak_size: Bytes,
    /// In place of the standard suite's, or for `staged` 1MiB..32MiB. The loop takes powers of two from 4KiB
    #[arg(long)]
    sizes: Option<Sizes>,
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(2..))]
    rounds: u32,
    #[arg(long, default_value_t = 3)]
    peak_rounds: u32,
    #[arg(long)]
    device: Option<String>,
    #[command(flatten)]
    driver: DriverOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Contest {
    /// Plain methods against the hand-written loop, at each size
    Plain,
    /// Tuned methods against plain ones, at each size
    Tuned,
    /// The programs of `advise --code` against our figures
    Recipes,
    /// `staged` against the hand-written staged loop, the plain calls and pinned memory, at frame sizes
    Staged,
    /// Everything against clpeak, at its size
    Peak,
    /// The latencies of `frame` against a hand-written paced loop
    Frames,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let target = devices::choose(&options.driver.launcher(&options.clbandwidth)?, options.device.as_deref(), None)?;
    println!("{}, driver {}", target.device.name, target.device.driver_name());
    for contest in &options.contests {
        match contest {
            Contest::Plain => duel(
                &options,
                &target,
                "the hand-written loop",
                &PLAIN.map(|series| [series; 2]),
                |contestants, series, size| contestants.by_hand(series, size),
            )?,
            Contest::Tuned => duel(&options, &target, "the plain method", &TUNED, |contestants, series, size| {
                contestants.ours(case(series, size)?)
            })?,
            Contest::Recipes => recipes::contest(&target, options.rounds)?,
            Contest::Staged => staged::contest(&options, &target)?,
            Contest::Peak => peak(&options, &target)?,
            Contest::Frames => frames::contest(&target, &options.paced, options.rounds)?,
        }
    }
    Ok(())
}

fn shuffled<T: Clone>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    fastrand::shuffle(&mut items);
    items
}

fn case(series: &str, size: Bytes) -> Result<Case> {
    Ok(series.parse::<Series>()?.at(size))
}

/// Prints our speed over the rival's, at each size. A star marks where we are behind at the 1% level, corrected for
/// the number of figures.
fn duel(
    options: &Options,
    target: &Target,
    title: &str,
    pairs: &[[&str; 2]],
    rival: fn(&mut Contestants, &str, Bytes) -> Result<Seconds>,
) -> Result<()> {
    let sizes = options.sizes.clone().unwrap_or(Suite::Standard.sizes()).0;
    let mut logs = BTreeMap::<_, Vec<f64>>::new();
    for round in 0..options.rounds {
        let mut contestants = Contestants::start(target, &options.by_hand)?;
        // In a fixed order, whatever the scheduler does at some age of a process would always hit the same figure.
        for (size, [ours, theirs]) in shuffled(&sizes).into_iter().flat_map(|size| iproduct!([size], shuffled(pairs))) {
            let mut log = 0.0;
            for our_turn in [true, false, false, true].map(|turn| turn ^ (round % 2 == 1)) {
                log += if our_turn {
                    -contestants.ours(case(ours, size)?)?.0.ln()
                } else {
                    rival(&mut contestants, theirs, size)?.0.ln()
                };
            }
            logs.entry((ours, size)).or_default().push(log / 2.0);
        }
    }

    let rounds = f64::from(options.rounds);
    let bound = StudentsT::new(0.0, 1.0, rounds - 1.0)?.inverse_cdf(0.01 / logs.len() as f64);
    println!("\nSpeed over that of {title}:\n\n| series | {} | mean |", sizes.iter().join(" | "));
    println!("|{}", "---|".repeat(sizes.len() + 2));
    for &[series, _] in pairs {
        let row = || sizes.iter().map(|&size| &logs[&(series, size)]);
        let star = |logs: &Vec<f64>| if logs.mean() / (logs.std_dev() / rounds.sqrt()) < bound { "*" } else { "" };
        let cells = row().map(|logs| format!("{:.2}{}", logs.mean().exp(), star(logs))).join(" | ");
        println!("| {series} | {cells} | {:.3} |", row().flatten().mean().exp());
    }
    Ok(())
}

fn peak(options: &Options, target: &Target) -> Result<()> {
    let size = options.peak_size;
    let mut speeds = BTreeMap::<(&str, &str), Vec<f64>>::new();
    for _ in 0..options.peak_rounds {
        let clpeak = contestants::clpeak(&options.clpeak)?;
        let mut contestants = Contestants::start(target, &options.by_hand)?;
        for (job, clpeak) in ["upload", "download"].into_iter().zip(clpeak) {
            let mut note = |name, speed| speeds.entry((job, name)).or_default().push(speed);
            note("clpeak", clpeak.0);
            for way in [
                "read-write/none/plain",
                "staged/none/plain",
                "map-parallel/alloc-host-ptr/plain",
                "read-write/none/pinned",
            ] {
                note(way, size.per(contestants.ours(case(&format!("{job}/{way}"), size)?)?).0);
            }
            for (name, series) in [
                ("by hand, pinned", format!("{job}/read-write/none/pinned")),
                ("by hand, host copy on all cores", "host/memcpy".into()),
                ("by hand, host copy on all cores, streaming", "host/streaming".into()),
            ] {
                note(name, size.per(contestants.by_hand(&series, size)?).0);
            }
        }
    }

    println!("\nAt {size}:\n\n| job | way | GB/s | over clpeak |\n|---|---|---|---|");
    for (&(job, way), rounds) in &speeds {
        let speed = rounds.geometric_mean();
        println!("| {job} | {way} | {speed:.1} | {:.2} |", speed / (&speeds[&(job, "clpeak")]).geometric_mean());
    }
    Ok(())
}
