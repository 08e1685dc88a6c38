//! `clbandwidth history`

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::Exit;
use crate::{
    analysis::verdict::{Evidence, Rules, history::History},
    report,
    store::{Out, Run, or_pass_over},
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
    ensure!(!runs.is_empty(), out.no_runs());
    let histories = History::all(&runs, &Rules::default());

    let is_json = options.json || options.format == Format::Json;
    say(if is_json { format!("{:#}", report::history::json(&histories)) } else { report::history::text(&histories) });
    match report::history_page::publish(out, &histories) {
        Ok(page) if is_json => remark(format!("History: {}", page.display())),
        Ok(page) => say(format!("History: {}", page.display())),
        Err(error) => remark(format!("warning: no page was made: {error:#}")),
    }
    Ok(Exit::Clean)
}
