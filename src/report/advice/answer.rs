//! What to use in one situation.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::advice::{Choice, Contest, Estimate, Outcome, Reservation, Rival, is_pinned},
    case::{Flag, Job, Method, Series, Variant},
    report::{
        chart::Colour,
        words::{flag_constant, method_name, situation, size_range, times, times_range, usage, usage_with_flag, way},
    },
    store::Environment,
    units::{Bytes, Seconds},
};

#[derive(Serialize)]
pub struct Answer {
    pub job: Job,
    pub variant: Variant,
    pub situation: String,
    pub(super) baseline: String,
    pub rows: Vec<Row>,
}

/// A range of sizes, or the one size that was asked about.
#[derive(Serialize)]
pub struct Row {
    pub(super) sizes: String,
    /// The range that the choice was judged over, which is wider than one size.
    pub(super) range: String,
    pub(super) way: String,
    calls: String,
    flag: Option<String>,
    colour: Colour,
    /// `None` for the baseline itself, and where that does not work.
    pub(super) speedup: Option<String>,
    pub(super) cores: String,
    /// The other methods that are tied with it, and those that are too noisy to tell from it.
    pub(super) ties: String,
    pub(super) noisy: String,
    /// How each other method fares with its best flag.
    pub(super) others: Vec<String>,
    #[serde(skip)]
    pub(super) reservations: Vec<Reservation>,
    pub record: Record,
}

/// An item of `advise --json`.
#[derive(Serialize)]
pub struct Record {
    job: Job,
    variant: Variant,
    pub from_bytes: Bytes,
    to_bytes: Bytes,
    method: Method,
    flag: Flag,
    pub series: Series,
    speedup: Option<f64>,
    gain_is_upper_bound: bool,
    cores: f64,
    tied_with: Vec<Series>,
    too_noisy_to_tell_from: Vec<Series>,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds_for_ordinary_loop: Option<bool>,
    #[serde(flatten)]
    pub(super) times: Option<Times>,
}

/// Of one transfer of the size that was asked about.
#[derive(Clone, Copy, Serialize)]
pub struct Times {
    pub seconds: Seconds,
    pub cpu_seconds: Seconds,
    pub baseline_seconds: Option<Seconds>,
    pub baseline_cpu_seconds: Option<Seconds>,
    pub extrapolated: bool,
}

impl Answer {
    pub(super) fn new(contest: &Contest, size: Option<Bytes>, environment: &Environment) -> Self {
        let rows = match size.and_then(|size| contest.estimate(size)) {
            Some(estimate) => vec![Row::of_one_size(contest, &estimate, environment)],
            None => contest.choices().iter().map(|choice| Row::new(contest, choice, environment)).collect(),
        };
        Self {
            job: contest.job,
            variant: contest.variant,
            situation: situation(contest.job, contest.variant),
            baseline: way(contest.baseline()),
            rows,
        }
    }
}

impl Row {
    fn new(contest: &Contest, choice: &Choice, environment: &Environment) -> Self {
        let Series { job, method, flag, .. } = choice.series;
        let reservations = contest.reservations(choice, environment);
        let gain_is_upper_bound = reservations.contains(&Reservation::NonBlockingBaseline);
        let has_a_gain = choice.series != contest.baseline() && !choice.speedups.is_empty();
        let others = best_of_each_other_method(choice);
        let named = |is_named: fn(&&Rival) -> bool| {
            others.iter().filter(is_named).map(|rival| method_name(rival.series)).join(", ")
        };
        Self {
            sizes: range(contest, choice),
            range: range(contest, choice),
            way: way(choice.series),
            calls: usage(choice.series),
            flag: (flag != Flag::None).then(|| flag_constant(flag)),
            colour: Colour::of(method),
            speedup: has_a_gain.then(|| at_most(gain_is_upper_bound, &times_range(&choice.speedups))),
            cores: format!("{:.1}", choice.cores),
            // Nobody takes on threads for a tie, and at small sizes those methods use none.
            ties: named(|rival| rival.outcome == Outcome::Tied && !rival.series.method.facts().uses_threads),
            noisy: named(|rival| rival.outcome == Outcome::TooNoisy),
            others: others.iter().map(outcome).collect(),
            reservations,
            record: Record {
                job,
                variant: contest.variant,
                from_bytes: choice.from,
                to_bytes: choice.to,
                method,
                flag,
                series: choice.series,
                speedup: choice.speedup(),
                gain_is_upper_bound,
                cores: choice.cores,
                tied_with: choice.rivals_that_are(Outcome::Tied),
                too_noisy_to_tell_from: choice.rivals_that_are(Outcome::TooNoisy),
                holds_for_ordinary_loop: contest.holds_for_an_ordinary_loop(choice),
                times: None,
            },
        }
    }

    fn of_one_size(contest: &Contest, estimate: &Estimate, environment: &Environment) -> Self {
        let Estimate { size, seconds, cpu, baseline_seconds, baseline_cpu, ref segment } = *estimate;
        let choice = Choice {
            from: size,
            to: size,
            speedups: baseline_seconds.map(|baseline| baseline.0 / seconds.0).into_iter().collect(),
            cores: cpu.0 / seconds.0,
            ..segment.choice.clone()
        };
        let mut row = Self::new(contest, &choice, environment);
        (row.sizes, row.range) = (size.to_string(), range(contest, segment.choice));
        let extrapolated = segment.is_extrapolated();
        row.reservations.extend(extrapolated.then_some(Reservation::Extrapolated));
        row.record.times = Some(Times {
            seconds,
            cpu_seconds: cpu,
            baseline_seconds,
            baseline_cpu_seconds: baseline_cpu.filter(|_| contest.can_compare_cpu_times(environment)),
            extrapolated,
        });
        row
    }

    pub(super) fn usage(&self) -> String {
        usage_with_flag(self.record.series)
    }

    pub(super) fn gain_is_upper_bound(&self) -> bool {
        self.record.gain_is_upper_bound
    }

    /// `tied with map; too noisy to tell from copy`
    pub(super) fn doubts(&self) -> Option<String> {
        let parts = [("tied with", &self.ties), ("too noisy to tell from", &self.noisy)];
        let mut parts = parts.iter().filter(|(_, names)| !names.is_empty()).peekable();
        parts.peek()?;
        Some(parts.map(|(words, names)| format!("{words} {names}")).join("; "))
    }
}

/// It is shown up to where the next one starts.
fn range(contest: &Contest, choice: &Choice) -> String {
    let is_last = contest.sizes.last() == Some(&choice.to);
    size_range(choice.from, if is_last { choice.to } else { choice.to + Bytes(1) })
}

pub(super) fn at_most(is_upper_bound: bool, figure: &str) -> String {
    format!("{}{figure}", if is_upper_bound { "≤" } else { "" })
}

fn best_of_each_other_method(choice: &Choice) -> Vec<Rival> {
    let method = |series: Series| (series.method, is_pinned(series));
    let others = choice.rivals.iter().filter(|rival| method(rival.series) != method(choice.series));
    let methods = others.chunk_by(|rival| method(rival.series));
    methods.into_iter().filter_map(|(_, flags)| flags.min_by(|a, b| a.factor.total_cmp(&b.factor))).copied().collect()
}

fn outcome(rival: &Rival) -> String {
    let outcome = match rival.outcome {
        Outcome::Slower => format!("takes {} as long", times(rival.factor)),
        Outcome::Tied => "is tied".into(),
        Outcome::TooNoisy => "is too noisy to tell".into(),
    };
    format!("{} {outcome}", way(rival.series))
}
