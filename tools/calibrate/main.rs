//! How often verdicts are wrong, on recorded runs in which nothing changed (docs/verdicts.md).
//!
//! False alarms come from the recordings as they are. Power comes from multiplying some of their times.

mod advice;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use clbandwidth::{
    analysis::verdict::{Comparison, Evidence, FEWEST_RUNS, Percent, Rules, Span, Verdict, history::History},
    case::{Case, Flag, Job, Method, Series, Variant},
    store::{Out, Row, Run},
    text::say,
    units::Bytes,
};
use itertools::{Itertools, iproduct};
use rayon::prelude::*;

/// A trial slows one series from this size up.
const FROM: Bytes = Bytes::mib(1);
const FACTORS: [f64; 6] = [1.05, 1.1, 1.2, 1.3, 1.5, 2.0];
const PINNED: Series = Series::new(Job::Upload, Method::ReadWrite, Flag::None, Variant::Pinned);

/// Each folder is an `--out` folder, or the `results` in it.
#[derive(Parser)]
struct Options {
    /// Runs of one driver, made with `run`
    #[arg(long, value_name = "DIR")]
    runs: Option<PathBuf>,
    /// Runs of `ab` with the same driver on both sides
    #[arg(long, value_name = "DIR")]
    ab: Option<PathBuf>,
    /// The same on a GPU, for the smallest slowdown of pinned uploads that `ab` finds
    #[arg(long, value_name = "DIR")]
    gpu: Option<PathBuf>,
    /// For each figure of power
    #[arg(long, default_value_t = 400)]
    trials: usize,
}

/// Old runs and new runs of an unchanged driver.
type Sides = [Vec<Evidence>; 2];

fn main() -> Result<()> {
    let options = Options::parse();
    let mut designs = Vec::<(String, Vec<Sides>)>::new();
    let mut remarks = Vec::new();
    if let Some(folder) = &options.runs {
        let runs = open(folder, false)?.iter().map(Evidence::of).collect_vec();
        ensure!(runs.len() >= 2, "{} needs two finished runs", folder.display());
        let ordered = runs.iter().permutations(2).map(|pair| [vec![pair[0].clone()], vec![pair[1].clone()]]);
        let neighbours = runs.windows(2).map(|pair| [vec![pair[0].clone()], vec![pair[1].clone()]]);
        let groups = runs
            .windows(FEWEST_RUNS)
            .enumerate()
            .permutations(2)
            .filter(|pair| pair[0].0.abs_diff(pair[1].0) >= FEWEST_RUNS);
        designs.push(("`compare`, every ordered pair of runs".into(), ordered.collect()));
        designs.push(("the short verdict, against the previous run".into(), neighbours.collect()));
        designs.push((
            "`compare`, 3 runs in a row a side".into(),
            groups.map(|pair| [pair[0].1.to_vec(), pair[1].1.to_vec()]).collect(),
        ));
        remarks.extend([describe(&runs), everything_slower(&designs[0].1), history(&runs)]);
        remarks.extend(advice::describe(&runs));
    }
    if let Some(folder) = &options.ab {
        let pairs = ab_pairs(folder)?;
        let rounds = pairs[0][0].environment.rounds;
        let pooled = pairs
            .iter()
            .array_combinations()
            .map(|[first, second]| [0, 1].map(|side| pool(&first[side], &second[side])));
        designs.push((format!("`ab`, {rounds} rounds, both ways round"), both_ways(&pairs)));
        designs.push((format!("`ab`, {} rounds from two recordings", 2 * rounds), both_ways(&pooled.collect_vec())));
    }
    if let Some(folder) = &options.gpu {
        let pairs = both_ways(&ab_pairs(folder)?);
        remarks.push(smallest_found(&pairs));
        designs.push(("`ab` on the GPU, both ways round".into(), pairs));
    }

    say(format!("| | false alarms | {} |", FACTORS.iter().map(|factor| format!("{factor}x")).join(" | ")));
    say("|---".repeat(FACTORS.len() + 2) + "|");
    for (name, all) in designs.iter().filter(|(_, all)| !all.is_empty()) {
        let alarms =
            all.par_iter().filter(|sides| judge(sides, |found| found.verdict() == Verdict::Regression)).count();
        let power = FACTORS.iter().map(|&factor| power(all, factor, options.trials)).join(" | ");
        say(format!("| {name} | {alarms} of {} | {power} |", all.len()));
    }
    say("\nIn brackets: found in that series alone, with both ends of the range within one size.\n");
    remarks.iter().for_each(|remark| say(format!("- {remark}")));
    Ok(())
}

fn open(folder: &Path, of_ab: bool) -> Result<Vec<Run>> {
    let above = folder.parent().filter(|_| folder.ends_with("results")).unwrap_or(folder);
    let runs = Out(above.into()).dated()?.into_iter().filter(|(_, run)| run.finished && run.partner.is_some() == of_ab);
    runs.map(|(folder, _)| Run::open(&folder)).collect()
}

fn ab_pairs(folder: &Path) -> Result<Vec<[Run; 2]>> {
    let pairs = open(folder, true)?.into_iter().array_combinations();
    let pairs = pairs.filter(|[old, new]| old.environment.partner.as_ref() == Some(&new.name)).collect_vec();
    ensure!(!pairs.is_empty(), "{} holds no finished pair of `ab` runs", folder.display());
    Ok(pairs)
}

fn both_ways(pairs: &[[Run; 2]]) -> Vec<Sides> {
    let sides = pairs.iter().map(|pair| pair.each_ref().map(|run| vec![Evidence::of(run)]));
    sides.flat_map(|[old, new]| [[old.clone(), new.clone()], [new, old]]).collect()
}

/// `first`, as if it had gone on with the rounds of `second`.
fn pool(first: &Run, second: &Run) -> Run {
    let later = second.rows.iter().map(|row| Row { round: row.round + first.environment.rounds, ..row.clone() });
    Run { rows: first.rows.iter().cloned().chain(later).collect(), ..first.clone() }
}

fn judge<T>(sides: &Sides, look: impl FnOnce(Comparison) -> T) -> T {
    let [old, new] = sides.each_ref().map(|runs| runs.iter().collect_vec());
    look(Comparison::of(&old, &new, Rules::default()))
}

fn slowed(runs: &[Evidence], factor: f64, applies: impl Fn(Case) -> bool) -> Vec<Evidence> {
    let mut runs = runs.to_vec();
    let outcomes = runs.iter_mut().flat_map(|run| &mut run.summary).filter(|(case, _)| applies(**case));
    for figure in outcomes.flat_map(|(_, outcome)| outcome) {
        figure.rounds.values_mut().chain([&mut figure.seconds]).for_each(|time| *time = *time * factor);
    }
    runs
}

/// The ranges that are reported when one series is slowed.
fn trial([old, new]: &Sides, series: Series, factor: f64) -> Vec<Span> {
    let new = slowed(new, factor, |case| case.series == series && case.size >= FROM);
    judge(&[old.clone(), new], |found| found.slower.iter().map(|change| change.span).collect())
}

fn power(all: &[Sides], factor: f64, trials: usize) -> String {
    let cases = || all[0][0][0].summary.iter().filter(|(_, outcome)| outcome.is_ok()).map(|(case, _)| case);
    let largest = cases().map(|case| case.size).max().unwrap_or(FROM);
    let series = cases().map(|case| case.series).dedup().filter(|&series| series != Series::CONTROL).collect_vec();
    let mut chosen = iproduct!(all, series).collect_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut chosen);
    chosen.truncate(trials);

    let outcomes = chosen.par_iter().map(|&(sides, series)| {
        let spans = trial(sides, series, factor);
        let near = |span: &Span| (FROM / 2..=FROM * 2).contains(&span.from_bytes) && span.to_bytes >= largest / 2;
        (
            spans.iter().any(|span| span.series == series),
            matches!(&spans[..], [only] if only.series == series && near(only)),
        )
    });
    let (found, exact): (Vec<_>, Vec<_>) = outcomes.unzip();
    format!("{} ({})", share(&found), share(&exact))
}

/// Rounded down.
fn share(outcomes: &[bool]) -> String {
    format!("{}%", 100 * outcomes.iter().filter(|&&outcome| outcome).count() / outcomes.len())
}

fn describe(runs: &[Evidence]) -> String {
    let [first, last] = [&runs[0], &runs[runs.len() - 1]].map(|run| &run.environment);
    let device = &first.setup.device;
    format!(
        "{} runs of {} cases and {} rounds, over {} minutes, on {} with driver {}.",
        runs.len(),
        first.cases.len(),
        first.rounds,
        last.started.duration_since(first.started).as_mins(),
        device.name,
        device.driver_name()
    )
}

fn everything_slower(all: &[Sides]) -> String {
    let found = all.par_iter().map(|[old, new]| {
        let new = slowed(new, 2.0, |case| case.series != Series::CONTROL);
        judge(&[old.clone(), new], |found| found.verdict() == Verdict::Regression)
    });
    format!("A driver that is 2x slower in everything is found in {} of the pairs.", share(&found.collect::<Vec<_>>()))
}

fn history(runs: &[Evidence]) -> String {
    let steps = |runs: &[Evidence]| {
        let steps = History::all(runs, Rules::default()).into_iter().flat_map(|history| history.steps);
        let changes =
            steps.flat_map(|step| step.changes.into_iter().map(|change| (step.run.name.clone(), change.span.series)));
        changes.collect_vec()
    };
    let (before, after) = runs.split_at(runs.len() / 2);
    let all = runs[0]
        .summary
        .keys()
        .map(|case| case.series)
        .dedup()
        .filter(|&series| series != Series::CONTROL)
        .collect_vec();
    let named = [1.2, 1.5, 2.0].map(|factor| {
        let trial = |&series: &Series| {
            let after = slowed(after, factor, |case| case.series == series && case.size >= FROM);
            steps(&[before, &after].concat()).contains(&(after[0].name.clone(), series))
        };
        format!("{factor}x in {}", share(&all.par_iter().map(trial).collect::<Vec<_>>()))
    });
    format!(
        "`history` finds {} lasting changes in these runs. With one series slowed from the middle run on, it names that run for {}.",
        steps(runs).iter().filter(|(_, series)| *series != Series::CONTROL).count(),
        named.join(", ")
    )
}

fn smallest_found(all: &[Sides]) -> String {
    let smallest = all.iter().map(|sides| {
        let found =
            |&percent: &f64| trial(sides, PINNED, 1.0 + percent / 100.0).iter().any(|span| span.series == PINNED);
        (1..=1000)
            .map(|tenths| f64::from(tenths) / 10.0)
            .find(found)
            .map_or("over 100%".into(), |it| Percent(it).to_string())
    });
    format!(
        "On {}, the smallest slowdown of {PINNED} that `ab` finds, in each recording and each way round: {}.",
        all[0][0][0].environment.setup.device.name,
        smallest.format(", ")
    )
}
