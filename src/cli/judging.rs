//! The verdict that `compare`, `ab` and `--baseline` end with, and its options.

use anyhow::Result;
use clap::{Args, builder::BoolishValueParser};

use super::Exit;
use crate::{
    analysis::verdict::{Acceptance, Accepted, Comparison, FEWEST_ROUNDS, Obstacle, Percent, Rules, Verdict},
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
    /// Let a known regression through, such as on-device/kernel=70% or svm-fine=lost; may be repeated
    #[arg(long, env = "CLBANDWIDTH_ACCEPT", value_name = "PATTERN=PERCENT", value_delimiter = ',')]
    accept: Vec<Acceptance>,
    /// Count a slower host too, as for a new kernel or image
    #[arg(long, env = "CLBANDWIDTH_WHOLE_SYSTEM", value_parser = BoolishValueParser::new())]
    whole_system: bool,
    /// Compare although the hardware describes itself differently
    #[arg(long, env = "CLBANDWIDTH_SAME_DEVICE", value_parser = BoolishValueParser::new())]
    same_device: bool,
    /// How the verdict is printed
    #[arg(long, env = "CLBANDWIDTH_FORMAT", value_enum, default_value_t)]
    format: Format,
}

impl Judging {
    pub fn rules(&self) -> Rules {
        let Self { margin, must_detect, whole_system, same_device, .. } = *self;
        let accepted = Accepted(self.accept.clone());
        Rules { margin, must_detect, whole_system, same_device, accepted, ..Rules::default() }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Prints what is not the verdict. A format for machines has standard output to itself.
    pub fn say_beside(&self, text: String) {
        if self.format == Format::Text { say(text) } else { remark(text) }
    }

    /// Prints the whole comparison, and draws it.
    pub fn give_verdict(&self, out: &Out, comparison: &Comparison) -> Result<Exit> {
        say(comparison::render(comparison, self.format)?);
        // A gate on a full or read-only disk still has its verdict.
        match comparison::publish(out, comparison) {
            Ok(page) => self.say_beside(format!("Comparison: {}", page.display())),
            Err(error) => remark(format!("warning: no page was made: {error:#}")),
        }
        Ok(comparison.verdict().into())
    }

    /// Says before any time is spent that there will be no verdict.
    pub fn warn_if_incomparable(&self, old: &Environment, new: &Environment) {
        let few_rounds = ((old.rounds.min(new.rounds) as usize) < FEWEST_ROUNDS).then_some(Obstacle::FewRounds);
        if let Some(obstacle) = Obstacle::between(old, new, self.same_device).or(few_rounds) {
            remark(format!("warning: speed will not be judged: {}", comparison::obstacle(&obstacle)));
        }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::NoRegression => Self::Clean,
            Verdict::Regression => Self::Finding,
            Verdict::NoVerdict => Self::NoVerdict,
        }
    }
}
