//! `clbandwidth advise`

use anyhow::{Result, ensure};
use clap::Args;

use super::Exit;
use crate::{
    analysis::summary::summarise,
    case::{Job, Named, Variant, parse_size},
    report::{
        advice::{Advice, Question},
        run::{About, failures},
    },
    store::Out,
    text::{remark, say},
    units::Bytes,
};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth advise
  clbandwidth advise --job upload --size 1920x1080:nv12
  clbandwidth advise results/RUN --variant fresh --json")]
pub struct Options {
    /// A run's folder, its rounds.csv or its name [default: the latest run]
    run: Option<String>,
    /// Only these jobs, such as upload
    #[arg(long = "job", value_name = "J,..", value_delimiter = ',', value_parser = Job::parse)]
    jobs: Vec<Job>,
    /// These variants [default: end-to-end (my own array) and in-place (I can work in the buffer)]
    #[arg(long = "variant", value_name = "V,..", value_delimiter = ',', value_parser = Variant::parse)]
    variants: Vec<Variant>,
    /// Answer for one size, such as 8MiB or 1920x1080:nv12
    #[arg(long, value_parser = parse_size)]
    size: Option<Bytes>,
    /// Print a JSON list, with an item for each range of sizes
    #[arg(long)]
    json: bool,
}

pub fn main(out: &Out, Options { run, jobs, variants, size, json }: Options) -> Result<Exit> {
    let run = out.find(run.as_deref())?;
    let question = Question { jobs, variants, size };
    let summary = summarise(&run.rows);
    let mut cases = run.environment.cases.iter().chain(summary.keys());
    ensure!(
        cases.any(|case| question.covers(case.series.job, case.series.variant)),
        "{} has no case of that job and variant; give `clbandwidth run` the same filters to measure them",
        run.name
    );
    let advice = Advice::new(&summary, &run.environment.setup.device, &question);
    let about = About::new(&run);
    if json {
        about.caveats.iter().chain(&failures(&summary)).chain(&advice.notes).for_each(remark);
        say(serde_json::to_string_pretty(&advice.records())?);
    } else {
        say(format!("{about}\n\n{}", advice.full()));
        failures(&summary).inspect(|failures| say(format!("\n{failures}")));
    }
    Ok(if advice.answers.is_empty() { Exit::NoVerdict } else { Exit::Clean })
}
