//! `clbandwidth history`

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::Exit;
use crate::{
    analysis::verdict::{Evidence, Rules, history::History},
    report,
    store::{FrameRun, Out, Run, or_pass_over},
    text::{remark, say},
};

#[derive(Args, Debug)]
pub struct Options {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let listed = out.dated()?;
    let with_cases = listed.par_iter().filter(|(_, environment)| environment.has_cases());
    let runs: Vec<_> =
        with_cases.filter_map(|(folder, _)| Some(Evidence::of(&or_pass_over(Run::open(folder))?))).collect();
    let of_frames = listed.iter().filter(|(_, environment)| environment.workload.is_some());
    let frames =
        report::frame::history::tables(of_frames.filter_map(|(folder, _)| or_pass_over(FrameRun::open(folder))));
    ensure!(!runs.is_empty() || !frames.is_empty(), out.no_runs());
    let histories = History::all(&runs, &Rules::default());

    let is_json = options.json || options.format == Format::Json;
    if is_json {
        let mut document = report::history::json(&histories);
        document["frames"] = report::frame::history::json(&frames);
        say(format!("{document:#}"));
    } else {
        say(report::history::text(&histories) + &report::frame::history::text(&frames));
    }
    match report::history_page::publish(out, &histories, &frames) {
        Ok(page) if is_json => remark(format!("History: {}", page.display())),
        Ok(page) => say(format!("History: {}", page.display())),
        Err(error) => remark(format!("warning: no page was made: {error:#}")),
    }
    Ok(Exit::Clean)
}
