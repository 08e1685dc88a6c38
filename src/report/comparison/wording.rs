//! A comparison in words, which each format lays out in its own way.

use itertools::Itertools;
use serde::Serialize;

use super::{
    circumstances::{differences, warnings},
    conclusion::conclusion,
    lines,
};
use crate::{
    analysis::verdict::{Comparison, Doubt, Evidence, Loss, StatusChange, Unit, Verdict},
    case::Series,
    report::words::count,
};

#[derive(Serialize)]
pub struct Wording {
    pub verdict: Verdict,
    pub title: &'static str,
    pub conclusion: String,
    pub sections: Vec<Section>,
    /// The same findings by series.
    #[serde(skip)]
    pub tests: Vec<Test>,
}

#[derive(Serialize)]
pub struct Section {
    pub title: &'static str,
    /// Never empty.
    pub lines: Vec<String>,
    /// Whether its lines keep the comparison from passing.
    pub decides: bool,
    /// Whether its lines hold text from a user or a driver.
    pub quotes: bool,
}

pub struct Test {
    pub name: String,
    /// `None` if it was not judged.
    pub verdict: Option<Verdict>,
    pub message: String,
}

impl Wording {
    pub fn of(comparison: &Comparison) -> Self {
        let verdict = comparison.verdict();
        let sections = [context(comparison), failures(comparison), remarks(comparison)].into_iter().flatten();
        let has_only_old_faults = verdict == Verdict::Regression && !comparison.got_worse();
        Self {
            verdict,
            title: if has_only_old_faults { "Failed" } else { title(verdict) },
            conclusion: conclusion(comparison),
            sections: sections.filter(|section| !section.lines.is_empty()).collect(),
            tests: tests(comparison),
        }
    }
}

impl Section {
    pub fn quoting(title: &'static str, lines: Vec<String>) -> Self {
        Self { title, lines, decides: false, quotes: true }
    }

    pub fn of_figures(title: &'static str, lines: Vec<String>) -> Self {
        Self { title, lines, decides: false, quotes: false }
    }

    pub fn deciding(self, decides: bool) -> Self {
        Self { decides, ..self }
    }
}

pub fn title(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::NoRegression => "No regression found",
        Verdict::Regression => "Regression",
        Verdict::NoVerdict => "No verdict",
    }
}

fn context(comparison: &Comparison) -> Vec<Section> {
    let runs = [format!("old: {}", side(comparison.old)), format!("new: {}", side(comparison.new)), basis(comparison)];
    let differences = differences(comparison).into_iter().pad_using(1, |_| "nothing that is recorded".into());
    vec![
        Section::quoting("Runs", runs.into()),
        Section::quoting("What differs", differences.collect()),
        Section::quoting("Warnings", warnings(comparison)),
    ]
}

/// All that makes the verdict a regression.
pub fn failures(comparison: &Comparison) -> Vec<Section> {
    let sections = [
        Section::quoting("Broken", status_lines(&comparison.broken)),
        Section::quoting("Faulty on both sides", status_lines(&comparison.faults)),
        Section::quoting("Lost", loss_lines(&comparison.lost, &comparison.lost_cases)),
        Section::of_figures("Slower", lines::changes(&comparison.slower)),
    ];
    sections.map(|section| section.deciding(true)).into()
}

fn remarks(comparison: &Comparison) -> Vec<Section> {
    let Comparison { rules, coverage, .. } = comparison;
    let accepted_losses = loss_lines(&comparison.accepted_losses, &comparison.accepted_lost_cases);
    let left_out = coverage.left_out.iter().map(Series::to_string).collect_vec();
    let is_blind = comparison.doubts().contains(&Doubt::Blind);
    let hides = |series| {
        comparison.too_noisy().iter().any(|it| it.series == series) || (is_blind && coverage.noisy.contains(&series))
    };
    let noisy = comparison.sensitivity.iter().filter(|it| hides(it.series));
    let noisy = noisy.map(|it| format!("{}: could have missed slowdowns below {}", it.series, it.percent));
    vec![
        Section::quoting("Accepted", [lines::changes(&comparison.accepted), accepted_losses].concat()),
        Section::of_figures("Faster", lines::changes(&comparison.faster)),
        Section::of_figures("The host itself changed", lines::changes(&comparison.host)),
        Section::quoting("Fixed", status_lines(&comparison.fixed)),
        Section::quoting("Not compared", status_lines(&comparison.uncompared)).deciding(rules.must_detect.is_some()),
        Section::of_figures("Left out, since clbandwidth's method has changed", left_out)
            .deciding(coverage.leaves_out_most()),
        Section::of_figures("Too noisy", noisy.collect()),
    ]
}

fn status_lines(changes: &[StatusChange]) -> Vec<String> {
    changes.iter().map(lines::status_change).collect()
}

fn loss_lines(features: &[Loss], cases: &[StatusChange]) -> Vec<String> {
    features.iter().map(lines::loss).chain(status_lines(cases)).collect()
}

fn basis(comparison: &Comparison) -> String {
    let how = match comparison.unit {
        Unit::Round => "by the spread between rounds",
        Unit::Pair => "by pairs measured turn by turn",
        Unit::Run => "by the spread between runs",
    };
    format!("{} judged {how}, with a margin of {}", count(comparison.judged, "case"), comparison.rules.margin)
}

/// One for each lost feature, and one for each series.
fn tests(comparison: &Comparison) -> Vec<Test> {
    let losses = comparison.lost.iter().map(|loss| Test {
        name: loss.name.clone(),
        verdict: Some(Verdict::Regression),
        message: lines::loss(loss),
    });
    let cases = comparison.old.iter().chain(comparison.new).flat_map(|run| run.cases());
    let all = cases.filter(|&case| comparison.rules.filter.keeps(case)).map(|case| case.series).unique().sorted();
    let of_series = all.map(|series| (series, comparison.verdict_of(series)));
    let shown = of_series.filter(|&(series, verdict)| verdict.is_some() || !series.is_control());
    let of_series = shown.map(|(series, verdict)| Test {
        name: series.to_string(),
        verdict,
        message: all_about(comparison, series),
    });
    losses.chain(of_series).collect()
}

fn all_about(comparison: &Comparison, series: Series) -> String {
    let Comparison { broken, faults, lost_cases, accepted_lost_cases, fixed, uncompared, .. } = comparison;
    let statuses = [broken, faults, lost_cases, accepted_lost_cases, fixed, uncompared].into_iter().flatten();
    let statuses = statuses.filter(|it| it.span.series == series).map(lines::status_change);
    let [slower, faster, accepted] = [&comparison.slower, &comparison.faster, &comparison.accepted]
        .map(|changes| changes.iter().filter(|it| it.span.series == series).map(lines::change));
    let losses = comparison.lost.iter().chain(&comparison.accepted_losses).filter(|loss| loss.stops(series));
    let left_out = comparison.coverage.left_out.contains(&series).then(|| "clbandwidth's method has changed".into());
    let sensitivity = comparison.sensitivity.iter().filter(|it| it.series == series);
    let all = slower.chain(statuses).chain(losses.map(lines::loss)).chain(left_out);
    let all = all.chain(accepted.map(|line| format!("accepted: {line}"))).chain(faster);
    all.chain(sensitivity.map(|it| format!("could have missed slowdowns below {}", it.percent))).join("; ")
}

pub fn side(runs: &[&Evidence]) -> String {
    let labels = runs.iter().filter_map(|run| run.environment.label.as_ref()).unique();
    let about = [format!("driver {}", drivers(runs))].into_iter().chain(labels.map(|label| format!("label {label}")));
    let rounds = count(runs.iter().map(|run| run.rounds()).sum(), "round");
    let about = about.chain([rounds]).join(", ");
    match runs {
        [first, .., last] => format!("{} runs from {} to {} ({about})", runs.len(), first.name, last.name),
        _ => format!("{} ({about})", runs[0].name),
    }
}

pub fn drivers(runs: &[&Evidence]) -> String {
    runs.iter().map(|run| run.environment.setup.device.driver_name()).unique().join(" and ")
}
