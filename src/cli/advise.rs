//! `clbandwidth advise`

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use itertools::Itertools;
use strum::VariantArray;

use super::{Exit, filters::axis};
use crate::{
    analysis::summary::summarise,
    case::{Job, Variant, parse_size},
    report::{
        advice::{Advice, Layout, Question},
        recipe::{Program, Transfer, Way},
        run::{About, failures},
    },
    setup::Tuning,
    store::Out,
    text::{remark, say},
    units::Bytes,
};

/// What `--code` moves unless a size is given.
const USUAL_FRAME: &str = "1080p:nv12";

#[derive(Args, Debug)]
#[command(after_help = "A SIZE is an amount (8MiB), a frame (1080p:nv12, 1280x720:rgba) or a tensor (640x640x3:f32).

Examples:
  clbandwidth advise
  clbandwidth advise --upload 1080p:nv12 --download 640x640x3:f32
  clbandwidth advise --upload 1080p:nv12 --variant in-place --code > transfer.c
  clbandwidth advise results/RUN --evidence --format markdown")]
pub struct Options {
    /// A run's folder, its rounds.csv, its name or its label [default: the latest run]
    run: Option<String>,
    /// Answer for an upload of this size
    #[arg(long, value_name = "SIZE", value_parser = size)]
    upload: Option<Bytes>,
    /// Answer for a download of this size
    #[arg(long, value_name = "SIZE", value_parser = size)]
    download: Option<Bytes>,
    /// Answer every job for this size
    #[arg(long, value_parser = size, conflicts_with_all = ["upload", "download"])]
    size: Option<Bytes>,
    /// Only these jobs
    #[arg(long = "job", value_name = "J,..", value_delimiter = ',', value_parser = axis::<Job>())]
    #[arg(conflicts_with_all = ["upload", "download"])]
    jobs: Vec<Job>,
    /// These variants [default: end-to-end (your own array) and in-place (you can work in the buffer)]
    #[arg(long = "variant", value_name = "V,..", value_delimiter = ',', value_parser = axis::<Variant>())]
    variants: Vec<Variant>,
    /// Add how each other method fared, whether a map copies, the fixed costs and the bandwidths
    #[arg(long)]
    evidence: bool,
    /// Print a complete C program that does what is advised: for your own array, unless --variant is in-place
    #[arg(long, conflicts_with_all = ["evidence", "format", "json"])]
    code: bool,
    /// How to print the advice
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

fn size(text: &str) -> Result<Bytes, String> {
    parse_size(text).map_err(|error| format!("{error:#}"))
}

impl Options {
    fn question(&self) -> Result<Question> {
        let (jobs, variants) = (self.jobs.clone(), self.variants.clone());
        let directions = [(Job::Upload, self.upload), (Job::Download, self.download)];
        let sizes = directions.into_iter().filter_map(|(job, size)| Some((job, size?))).collect_vec();
        if !sizes.is_empty() {
            let jobs = sizes.iter().map(|&(job, _)| job).collect();
            return Ok(Question { jobs, variants, sizes: sizes.into_iter().collect() });
        }
        let size = if self.code && self.size.is_none() { Some(parse_size(USUAL_FRAME)?) } else { self.size };
        let sizes = Job::VARIANTS.iter().filter_map(|&job| Some((job, size?))).collect();
        Ok(Question { jobs, variants, sizes })
    }
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let run = out.find(options.run.as_deref())?;
    let question = options.question()?;
    let summary = summarise(&run.rows);
    let cases = run.environment.cases.iter().chain(summary.keys()).map(|case| case.series);
    let covered = cases.filter(|series| question.covers(series.job, series.variant)).map(|series| series.job);
    let covered = covered.unique().collect_vec();
    let has_each_direction = options.upload.and(options.download).is_none() || covered.len() == 2;
    ensure!(
        !covered.is_empty() && has_each_direction,
        "{} has no case of that job and variant; give `clbandwidth run` the same filters to measure them",
        run.name
    );

    let advice = Advice::new(&run.environment, &summary, &question);
    let about = About::new(&run);
    // Standard output then holds nothing but JSON or C.
    let remark_on_the_side = || {
        failures(&summary).iter().chain(&about.caveats).for_each(remark);
        advice.notes.iter().for_each(remark);
    };
    match if options.json { Format::Json } else { options.format } {
        _ if options.code && !advice.answers.is_empty() => {
            remark_on_the_side();
            say(program(&advice, run.environment.setup.tuning)?.trim_end());
        }
        _ if options.code => remark(advice.render(&about, &summary, Layout::Text, false)),
        Format::Text => say(advice.render(&about, &summary, Layout::Text, options.evidence)),
        Format::Markdown => say(advice.render(&about, &summary, Layout::Markdown, options.evidence)),
        Format::Json => {
            remark_on_the_side();
            say(serde_json::to_string_pretty(&advice.records())?);
        }
    }
    Ok(if advice.answers.is_empty() { Exit::NoVerdict } else { Exit::Clean })
}

/// Each direction takes its first answer, which is that for the caller's own array if there is one.
fn program(advice: &Advice, tuning: Tuning) -> Result<String> {
    let transfer = |job| {
        let record = &advice.answers.iter().find(|answer| answer.job == job)?.rows[0].record;
        let way = Way::of(record.series).with_context(|| {
            format!("there is no program for {}: --code needs the variant end-to-end or in-place", record.series)
        });
        Some(way.map(|way| Transfer { way, sizes: vec![record.from_bytes] }))
    };
    let (upload, download) = (transfer(Job::Upload).transpose()?, transfer(Job::Download).transpose()?);
    Program { upload, download, pace: None, tuning }.text().context("--code has nothing to print")
}
