//! The verdicts that `compare`, `ab` and `run` end with, and their options.

use anyhow::Result;
use clap::{Args, builder::BoolishValueParser};

use super::Exit;
use crate::{
    analysis::verdict::{Comparison, Evidence, FEWEST_ROUNDS, Obstacle, Percent, Rules, Verdict},
    report::comparison::{self, Format},
    store::{Environment, Out},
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
    pub fn rules(&self) -> Rules {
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
    pub fn warn_if_incomparable(&self, old: &Environment, new: &Environment) {
        let few_rounds = ((old.rounds.min(new.rounds) as usize) < FEWEST_ROUNDS).then_some(Obstacle::FewRounds);
        if let Some(obstacle) = Obstacle::between(old, new, self.same_device).or(few_rounds) {
            remark(format!("warning: speed will not be judged: {obstacle}"));
        }
    }
}
