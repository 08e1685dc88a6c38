//! `clbandwidth frame`

use std::env;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::Value;

use super::{Exit, filters::axis, judging::Judging, measuring::Measuring};
use crate::{
    analysis::{
        frame::{
            Answer,
            baseline::{self, Comparison},
        },
        verdict::Obstacle,
    },
    case::{
        frame::{Place, Work, Workload},
        parse_sizes,
    },
    plan,
    report::{
        self,
        comparison::{self, Format},
        frame::verdict,
    },
    store::{Environment, FrameRun, Out},
    text::{remark, say},
    units::{Bytes, Seconds},
};

const DEFAULT_SECONDS: f64 = 60.0;

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth frame --upload 1080p:nv12 --download 640x640x3:f32 --fps 30 --kernel-ms 4
  clbandwidth frame --upload 4k:nv12 --source dma-buf --download 1MiB,256KiB --sink in-place --code
  clbandwidth frame --baseline latest")]
// A frame that takes seconds has hung, and a run has only a minute.
#[command(mut_arg("timeout", |timeout| timeout.default_value("5").help(
    "How long to wait for the driver before a design counts as hung, for each 16 MiB of a frame"
)))]
pub struct Options {
    /// About how long to measure [default: 60, or as long as the baseline]
    #[arg(long, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Print JSON
    #[arg(long, conflicts_with = "code")]
    json: bool,
    /// Print the best design as a C program, and the rest on standard error
    #[arg(long)]
    code: bool,
    /// Repeat this run's workload and finalists, and exit with 1 if latency or late frames are worse
    #[arg(long, value_name = "RUN", conflicts_with = "workload")]
    baseline: Option<String>,
    #[command(flatten)]
    workload: WorkloadOptions,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    judging: Judging,
}

#[derive(Args, Debug)]
#[group(id = "workload")]
#[command(next_help_heading = "Workload")]
struct WorkloadOptions {
    /// What each frame sends to the device, such as 1080p:nv12; several sizes are several buffers
    #[arg(long, value_name = "SIZE[,SIZE..]", value_parser = sizes)]
    upload: Vec<Vec<Bytes>>,
    /// What each frame brings back, such as 640x640x3:f32
    #[arg(long, value_name = "SIZE[,SIZE..]", value_parser = sizes)]
    download: Vec<Vec<Bytes>>,
    /// Frames a second
    #[arg(long, default_value_t = 30.0, allow_negative_numbers = true)]
    fps: f64,
    /// The device's work in each frame, as it takes at full clock
    #[arg(long, value_name = "MS", default_value_t = 0.0, allow_negative_numbers = true)]
    kernel_ms: f64,
    /// The host's work on each frame's output, as it takes at full clock
    #[arg(long, value_name = "MS", default_value_t = 0.0, allow_negative_numbers = true)]
    host_ms: f64,
    /// A frame that takes longer from when it was due is late [default: one period]
    #[arg(long, value_name = "MS", allow_negative_numbers = true)]
    budget: Option<f64>,
    /// Where the input is: in your own array, computed wherever you like, or in a camera's dma-buf
    #[arg(long, value_name = "PLACE", default_value = "array", value_parser = axis::<Place>())]
    source: Place,
    /// Where the output must go
    #[arg(long, value_name = "PLACE", default_value = "array", value_parser = axis::<Place>())]
    sink: Place,
}

fn sizes(text: &str) -> Result<Vec<Bytes>, String> {
    parse_sizes(text).map_err(|error| format!("{error:#}"))
}

impl WorkloadOptions {
    fn workload(&self) -> Workload {
        let seconds = |milliseconds: f64| Seconds(milliseconds / 1e3);
        Workload {
            uploads: self.upload.concat(),
            downloads: self.download.concat(),
            source: self.source,
            sink: self.sink,
            fps: self.fps,
            budget: self.budget.map_or(Seconds(1.0 / self.fps), seconds),
            kernel: seconds(self.kernel_ms),
            host: seconds(self.host_ms),
            work: Work::default(),
            duration: Seconds(DEFAULT_SECONDS),
        }
    }
}

pub fn main(out: &Out, options: Options) -> Result<Exit> {
    let (rules, format) = (options.judging.rules(), options.format()?);
    let baseline = options.baseline.as_deref().map(|name| plan::frame::baseline(out, name)).transpose()?;
    let before = baseline.as_ref().map(|run| Answer::new(&run.workload, &run.spells));
    before.iter().try_for_each(|before| rules.accepted.check(&baseline::ids(before)))?;
    let mut workload = baseline.as_ref().map_or_else(|| options.workload.workload(), |run| run.workload.clone());
    workload.duration = options.seconds.map_or(workload.duration, Seconds);

    let warn_if_incomparable = |new: &Environment| {
        if let Some(obstacle) =
            baseline.as_ref().and_then(|old| Obstacle::between(&old.environment, new, rules.same_device))
        {
            remark(format!("warning: speed will not be judged: {}", comparison::obstacle(&obstacle)));
        }
    };
    let choices = options.measuring.choices(&env::current_exe()?)?;
    let run = plan::frame::measure(out, &choices, workload, baseline.as_ref(), warn_if_incomparable)?;
    let answer = Answer::new(&run.workload, &run.spells);
    let comparison = baseline.as_ref().zip(before.as_ref());
    let comparison = comparison.map(|(old, before)| Comparison::new([old, &run], [before, &answer], &rules));

    match report::frame::publish(out, &run, &answer) {
        Ok(page) => remark(format!("Report: {}\n", page.display())),
        Err(error) => remark(format!("warning: no page was made: {error:#}")),
    }
    options.print(format, &run, &answer, comparison.as_ref())?;
    Ok(match comparison {
        Some(comparison) => comparison.verdict().into(),
        None if !answer.findings().is_empty() => Exit::Finding,
        None if answer.designs.is_empty() => bail!("no design could be measured"),
        None => Exit::Clean,
    })
}

impl Options {
    fn format(&self) -> Result<Format> {
        let format = if self.json { Format::Json } else { self.judging.format() };
        let is_for_verdicts = matches!(format, Format::Markdown | Format::Junit);
        ensure!(self.baseline.is_some() || !is_for_verdicts, "this --format is for a verdict, and needs --baseline");
        ensure!(!self.code || format == Format::Text, "--code and --format both need standard output");
        Ok(format)
    }

    /// Code, and a format for machines, have standard output to themselves.
    fn print(&self, format: Format, run: &FrameRun, answer: &Answer, comparison: Option<&Comparison>) -> Result<()> {
        let say_text = |text| if self.code || format != Format::Text { remark(text) } else { say(text) };
        say_text(report::frame::text(run, answer));
        let document = || with_verdict(report::frame::document(run, answer), comparison);
        match comparison.map(verdict::wording) {
            Some(wording) if format == Format::Text => say_text(format!("\n{}", wording.render(format, document)?)),
            Some(wording) => say(wording.render(format, document)?),
            None if format == Format::Json => say(serde_json::to_string_pretty(&document())?),
            None => {}
        }
        if self.code && !answer.designs.is_empty() {
            say(report::frame::code(run, answer)?);
        }
        Ok(())
    }
}

fn with_verdict(mut document: Value, comparison: Option<&Comparison>) -> Value {
    if let Some(comparison) = comparison {
        document["comparison"] = verdict::json(comparison);
    }
    document
}
