//! How often verdicts are wrong, on recorded runs in which nothing changed (docs/regressions.md).
//!
//! False alarms come from the recordings as they are. Power comes from multiplying some of their times.

mod advice;
mod designs;
mod many_sizes;
mod trials;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use clbandwidth::text::say;
use designs::{Design, Recordings};
use itertools::Itertools;
use trials::FACTORS;

#[derive(Parser)]
struct Options {
    /// Each holds runs of one device and driver, from `run` and from `ab` against itself. It may be an --out folder
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// How many slowdowns are tried for each row, chosen with a fixed seed
    #[arg(long, default_value_t = 100)]
    trials: usize,
}

fn main() -> Result<()> {
    let options = Options::parse();
    for folder in &options.folders {
        let recordings = Recordings::open(folder)?;
        say(format!("## {}\n", recordings.describe()));
        print_tables(&recordings.designs(), options.trials);
        let remarks = trials::history(&recordings.runs).into_iter().chain(advice::describe(&recordings.runs));
        remarks.for_each(|remark| say(format!("{remark}\n")));
    }
    say(many_sizes::describe()?);
    Ok(())
}

fn print_tables(designs: &[Design], trials: usize) {
    let factors = FACTORS.map(|factor| format!("{factor}x"));
    print_header(
        &[&["false alarms".into(), "no verdict".into()], &factors[..], &["in the right place".into()]].concat(),
    );
    for design in designs {
        let (alarms, undecided) = trials::unchanged(design);
        let (found, exact) = trials::one_series_slower(design, trials);
        print_row(design, [&[alarms, undecided], &found[..], &[exact]].concat());
    }
    say("");
    print_header(&trials::OTHERS.map(|(title, _)| title.to_owned()));
    for design in designs {
        print_row(design, trials::OTHERS.iter().map(|(_, trial)| trial(design)).collect());
    }
    say("");
}

fn print_header(titles: &[String]) {
    say(format!("| | {} |\n{}|", titles.join(" | "), "|---".repeat(titles.len() + 1)));
}

fn print_row(design: &Design, cells: Vec<trials::Share>) {
    say(format!("| {} | {} |", design.name, cells.iter().join(" | ")));
}
