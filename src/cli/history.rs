//! `clbandwidth history`

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Exit;
use crate::{
    analysis::verdict::{Evidence, Rules, history::History},
    report,
    store::{Out, Run, or_pass_over},
    text::say,
};

pub fn main(out: &Out) -> Result<Exit> {
    let folders = out.folders()?;
    let runs: Vec<_> =
        folders.par_iter().filter_map(|folder| Some(Evidence::of(&or_pass_over(Run::open(folder))?))).collect();
    ensure!(!runs.is_empty(), out.no_runs());
    let histories = History::all(&runs, Rules::default());
    say(report::history::text(&histories));
    say(format!("History: {}", report::history_page::publish(out, &histories)?.display()));
    Ok(Exit::Clean)
}
