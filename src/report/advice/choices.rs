//! What to use in one situation.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::advice::{Choice, Contest, Estimate},
    case::{Flag, Job, Method, Series, Variant},
    report::{
        chart::Colour,
        words::{calls, flag_constant, situation, size_range, times_range, way},
    },
    units::{Bytes, Seconds, three_digits},
};

#[derive(Serialize)]
pub struct Answer {
    pub job: Job,
    pub variant: Variant,
    pub situation: String,
    pub(super) baseline: String,
    pub rows: Vec<Row>,
    pub(super) note: Option<String>,
}

/// A range of sizes.
#[derive(Serialize)]
pub struct Row {
    pub(super) sizes: String,
    pub(super) way: String,
    calls: String,
    flag: Option<String>,
    colour: Colour,
    /// `None` for the baseline itself, and where that has no figure.
    pub(super) speedup: Option<String>,
    pub(super) cores: String,
    pub(super) ties: String,
    /// For one size.
    pub(super) time: Option<String>,
    pub(super) record: Record,
}

/// An item of `advise --json`.
#[derive(Serialize)]
pub struct Record {
    job: Job,
    variant: Variant,
    from_bytes: Bytes,
    to_bytes: Bytes,
    pub(super) method: Method,
    flag: Flag,
    speedup: Option<f64>,
    cores: f64,
    tied_with: Vec<Series>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<Seconds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extrapolated: Option<bool>,
}

impl Answer {
    pub(super) fn new(contest: &Contest, size: Option<Bytes>) -> Self {
        let estimate = size.and_then(|size| contest.estimate(size));
        let rows = match &estimate {
            Some(estimate) => vec![Row::new(contest, &estimate.choice, Some(estimate))],
            None => contest.choices().iter().map(|choice| Row::new(contest, choice, None)).collect(),
        };
        Self {
            job: contest.job,
            variant: contest.variant,
            situation: situation(contest.job, contest.variant),
            baseline: way(contest.baseline()),
            rows,
            note: estimate.as_ref().and_then(basis),
        }
    }
}

impl Row {
    /// `map/none at 8-32 MiB (1.38-2.0x, 1.0 cores)`
    pub(super) fn brief(&self) -> String {
        let gain = self.speedup.as_ref().map_or(String::new(), |speedup| format!(" ({speedup}, {} cores)", self.cores));
        format!("{} at {}{gain}", self.way, self.sizes)
    }

    fn new(contest: &Contest, choice: &Choice, estimate: Option<&Estimate>) -> Self {
        let Series { job, method, flag, variant } = choice.series;
        let compared = choice.series != contest.baseline() && !choice.speedups.is_empty();
        Self {
            sizes: size_range(choice.from, choice.to),
            way: way(choice.series),
            calls: calls(job, method),
            flag: (flag != Flag::None).then(|| flag_constant(flag)),
            colour: Colour::of(method),
            speedup: compared.then(|| times_range(&choice.speedups)),
            cores: format!("{:.1}", choice.cores),
            ties: ties(contest, choice),
            time: estimate.map(|estimate| format!("{} ms", three_digits(estimate.seconds.0 * 1e3))),
            record: Record {
                job,
                variant,
                from_bytes: choice.from,
                to_bytes: choice.to,
                method,
                flag,
                speedup: choice.speedup(),
                cores: choice.cores,
                tied_with: choice.tied_with.clone(),
                seconds: estimate.map(|estimate| estimate.seconds),
                extrapolated: estimate.map(Estimate::is_extrapolated),
            },
        }
    }
}

/// A new buffer around the caller's array can save the copy that every reused one needs.
pub(super) fn wins_of_new_buffers(contests: &[Contest], size: Option<Bytes>) -> Option<String> {
    let uploads = |variant| contests.iter().find(|contest| (contest.job, contest.variant) == (Job::Upload, variant));
    let open = uploads(Variant::EndToEnd)?.opened_to(uploads(Variant::Fresh)?);
    let wins = Answer::new(&open, size).rows.into_iter().filter(|row| row.record.variant == Variant::Fresh);
    let wins = wins.map(|row| row.brief()).join("; ");
    (!wins.is_empty())
        .then(|| format!("To upload your own array, a new buffer for each frame is faster still with {wins}."))
}

/// `map/*` stands for `map` with each flag that was measured.
fn ties(contest: &Contest, choice: &Choice) -> String {
    let by_method = contest.rivals.chunk_by(|a, b| a.method == b.method);
    let mut names = by_method.flat_map(|flags| {
        let tied = flags.iter().copied().filter(|series| choice.tied_with.contains(series)).collect_vec();
        match tied.len() > 1 && tied.len() == flags.iter().filter(|&&series| series != choice.series).count() {
            true => vec![format!("{}/*", flags[0].method)],
            false => tied.into_iter().map(way).collect(),
        }
    });
    names.join(", ")
}

fn basis(estimate: &Estimate) -> Option<String> {
    let (size, (below, above)) = (estimate.choice.from, estimate.basis);
    let measure = format!("To measure it: clbandwidth run --sizes {}", size.0);
    if estimate.is_extrapolated() {
        Some(format!("{size} lies outside what was measured, so this is a guess from {below}. {measure}"))
    } else {
        (below < above).then(|| format!("The times for {size} are interpolated between {below} and {above}."))
    }
}
