//! The verdicts that `compare`, `ab` and `run` end with, and their options.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, builder::BoolishValueParser};

use super::Exit;
use crate::{
    analysis::verdict::{
        Comparison, Evidence, FEWEST_ROUNDS, Obstacle, Percent, Rules, Verdict, history::counts, same_history,
    },
    case::Series,
    report::comparison::{self, Format},
    store::{Environment, Out, Run, or_pass_over},
    text::{remark, say},
};

#[derive(Args, Debug)]
#[command(next_help_heading = "Verdict")]
pub struct Judging {
    /// Smaller changes do not count
    #[arg(long, env = "CLBANDWIDTH_MARGIN", value_name = "PERCENT", default_value_t = Rules::default().margin)]
    margin: Percent,
    /// Give no verdict unless a slowdown of this much would have shown in every series
    #[arg(long, env = "CLBANDWIDTH_MUST_DETECT", value_name = "PERCENT")]
    must_detect: Option<Percent>,
    /// Count slower host memory too, as for a new kernel or image
    #[arg(long, env = "CLBANDWIDTH_WHOLE_SYSTEM", value_parser = BoolishValueParser::new())]
    whole_system: bool,
    /// Compare although the hardware describes itself differently
    #[arg(long, env = "CLBANDWIDTH_SAME_DEVICE", value_parser = BoolishValueParser::new())]
    same_device: bool,
}

impl Judging {
    fn rules(&self) -> Rules {
        let Self { margin, must_detect, whole_system, same_device } = *self;
        Rules { margin, must_detect, whole_system, same_device }
    }

    /// Prints the whole comparison, and draws it.
    pub fn give_verdict(&self, out: &Out, old: &[&Evidence], new: &[&Evidence], format: Format) -> Result<Exit> {
        let comparison = Comparison::of(old, new, self.rules());
        say(comparison::render(&comparison, format)?);
        // A gate on read-only results still has its verdict.
        match (comparison::publish(out, &comparison), format) {
            (Ok(page), Format::Text) => say(format!("Comparison: {}", page.display())),
            (Ok(page), _) => remark(format!("Comparison: {}", page.display())),
            (Err(error), _) => remark(format!("warning: no page was made: {error:#}")),
        }
        Ok(match comparison.verdict() {
            Verdict::NoRegression => Exit::Clean,
            Verdict::Regression => Exit::Finding,
            Verdict::NoVerdict => Exit::NoVerdict,
        })
    }

    /// Says before any time is spent that there will be no verdict.
    pub fn foresee(&self, old: &Environment, new: &Environment) {
        let few_rounds = ((old.rounds.min(new.rounds) as usize) < FEWEST_ROUNDS).then_some(Obstacle::FewRounds);
        if let Some(obstacle) = Obstacle::between(old, new, self.same_device).or(few_rounds) {
            remark(format!("warning: speed will not be judged: {obstacle}"));
        }
    }

    /// Ends a run. Against a baseline the verdict counts; against the device's previous run it is only news.
    pub fn close(&self, out: &Out, own_folder: &Path, new: &Evidence, baseline: Option<&Run>) -> Result<Exit> {
        if let Some(baseline) = baseline {
            say("");
            return self.give_verdict(out, &[&Evidence::of(baseline)], &[new], Format::Text);
        }
        if let Some((folder, old)) = previous(out, new) {
            let rules = Rules { must_detect: None, ..self.rules() };
            let folders = [&folder, own_folder].map(|folder| folder.to_string_lossy());
            say(format!("\n{}", comparison::short(&Comparison::of(&[&old], &[new], rules))));
            say(format!("In full: clbandwidth compare {}", shell_words::join(folders)));
        }
        Ok(Exit::Clean)
    }
}

/// The device's latest earlier run that can be held against this one.
fn previous(out: &Out, new: &Evidence) -> Option<(PathBuf, Evidence)> {
    let ours = &new.environment;
    let fits = |theirs: &Environment| {
        theirs.started < ours.started
            && theirs.method_revision == ours.method_revision
            && same_history(theirs, ours)
            && theirs.cases.iter().any(|case| case.series != Series::CONTROL && new.summary.contains_key(case))
    };
    let runs = counts(new).then(|| or_pass_over(out.dated()))??;
    let earlier = runs.into_iter().rev().filter(|(_, theirs)| fits(theirs));
    let opened = earlier.filter_map(|(folder, _)| or_pass_over(Run::open(&folder)));
    opened.map(|run| (run.folder.clone(), Evidence::of(&run))).find(|(_, old)| counts(old))
}
