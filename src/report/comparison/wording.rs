//! A comparison in words, which each format lays out in its own way.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::verdict::{
        Change, Comparison, Direction, Evidence, Lapse, MARGIN_BETWEEN_PLANS, Span, Standing, Unit, Verdict, WINDOW,
    },
    report::words::{count, size_range},
    setup::Setup,
};

#[derive(Serialize)]
pub struct Wording {
    pub sections: Vec<Section>,
    pub title: &'static str,
    pub conclusion: String,
}

#[derive(Serialize)]
pub struct Section {
    pub title: &'static str,
    /// Never empty.
    pub lines: Vec<String>,
    /// Whether its lines fail the comparison.
    pub decides: bool,
    /// Whether its lines hold text from a user or a driver.
    pub quotes: bool,
}

impl Wording {
    pub fn of(comparison: &Comparison) -> Self {
        let Comparison { old, new, rules, .. } = comparison;
        let runs = vec![format!("old: {}", side(old)), format!("new: {}", side(new)), evidence(comparison)];
        let differences = Some(differences(comparison)).filter(|lines| !lines.is_empty());
        let differences = differences.unwrap_or_else(|| vec!["nothing that is recorded".into()]);
        let changes = |changes: &[Change]| changes.iter().map(change).collect();
        let lapses = |lapses: &[Lapse]| lapses.iter().map(lapse).collect();
        let noisy = comparison.too_noisy().into_iter();
        let noisy = noisy.map(|noisy| format!("{}: only {} would have shown", noisy.series, noisy.percent)).collect();

        let quoting = |title, lines, decides| Section { title, lines, decides, quotes: true };
        let figures = |title, lines, decides| Section { title, lines, decides, quotes: false };
        let mut sections = vec![
            quoting("Runs", runs, false),
            quoting("What differs", differences, false),
            quoting("Warnings", warnings(comparison), false),
            quoting("Broken", lapses(&comparison.broken), true),
            figures("Slower", changes(&comparison.slower), true),
            figures("Faster", changes(&comparison.faster), false),
            figures("Host memory itself changed", changes(&comparison.host), false),
            quoting("Mended", lapses(&comparison.mended), false),
            quoting("Not compared", lapses(&comparison.uncompared), rules.must_detect.is_some()),
            figures("Too noisy for --must-detect", noisy, false),
        ];
        sections.retain(|section| !section.lines.is_empty());
        Self { sections, title: title(comparison.verdict()), conclusion: conclusion(comparison) }
    }
}

pub fn title(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::NoRegression => "No regression found",
        Verdict::Regression => "Regression",
        Verdict::NoVerdict => "No verdict",
    }
}

/// The sentences that follow the [`title`].
pub fn conclusion(comparison: &Comparison) -> String {
    let series = |changes: &[Change]| changes.iter().map(|change| change.span.series).unique().count();
    let cases = |lapses: &[Lapse]| count(lapses.iter().map(|lapse| lapse.cases).sum(), "case");
    let (slower, faster) = (series(&comparison.slower), series(&comparison.faster));
    let of_machine = machine_differences(comparison);
    let failing = comparison.uncompared.iter().filter(|lapse| lapse.new.is_finding()).cloned().collect_vec();
    let host_got =
        |direction| comparison.unit != Unit::Pair && comparison.host.iter().any(|change| change.direction == direction);
    let sentences = [
        (!comparison.broken.is_empty()).then(|| format!("{} broke.", cases(&comparison.broken))),
        (slower > 0).then(|| format!("{slower} of {} series got slower.", comparison.sensitivity.len().max(slower))),
        (faster > 0).then(|| format!("{faster} series got faster.")),
        comparison.obstacle.as_ref().map(|obstacle| format!("Speed was not judged: {obstacle}.")),
        shortfall(comparison),
        comparison.lost_most().then(|| format!("Only {} could be judged.", count(comparison.judged, "case"))),
        sensitivity(comparison).filter(|_| slower == 0 && !comparison.lost_most()),
        (!comparison.uncompared.is_empty())
            .then(|| format!("{} could not be compared.", cases(&comparison.uncompared))),
        (!failing.is_empty()).then(|| format!("Among them, the new side has a fault in {}.", cases(&failing))),
        host_got(Direction::Slower).then(|| {
            "Host memory itself got slower, so some slowing was put down to the machine; --whole-system counts it."
                .into()
        }),
        host_got(Direction::Faster).then(|| "Host memory itself got faster, which can hide a slowdown.".into()),
        (slower + faster > 0 && !warnings(comparison).is_empty()).then(|| "Mind the runs' warnings.".into()),
        (slower + faster > 0 && !of_machine.is_empty())
            .then(|| format!("The cause need not be the driver: {}.", of_machine.join("; "))),
    ];
    sentences.into_iter().flatten().join(" ")
}

/// Why `--must-detect` is not met.
pub fn shortfall(comparison: &Comparison) -> Option<String> {
    let limit = comparison.rules.must_detect?;
    match comparison.too_noisy().len() {
        0 => comparison.lacks_cases().then(|| format!("A slowdown of {limit} could hide in what was not compared.")),
        noisy => {
            let remedy = if comparison.unit == Unit::Pair { "add rounds" } else { "add rounds, or use `ab`" };
            Some(format!("A slowdown of {limit} could hide in {noisy} series: {remedy}."))
        }
    }
}

fn sensitivity(comparison: &Comparison) -> Option<String> {
    let all = &comparison.sensitivity;
    let (worst, typical) = (all.first()?.percent, all[(all.len() - 1) / 2].percent);
    let start = format!("At any {WINDOW} neighbouring sizes, a slowdown of {typical} would have shown");
    Some(if worst == typical { start + "." } else { format!("{start} in half the series, and one of {worst} in all.") })
}

fn evidence(comparison: &Comparison) -> String {
    let how = match comparison.unit {
        Unit::Round => "by the spread between rounds",
        Unit::Pair => "by pairs measured turn by turn",
        Unit::Run => "by the spread between runs",
    };
    let why = match comparison.widened {
        0 => String::new(),
        series => format!("; {MARGIN_BETWEEN_PLANS} for {series} series, whose runs have different lists of cases"),
    };
    format!("{} judged {how}, with a margin of {}{why}", count(comparison.judged, "case"), comparison.rules.margin)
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

/// Each run against the other side's last.
fn pairs<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = (&'a Evidence, &'a Evidence)> {
    let Comparison { old, new, .. } = *comparison;
    let (last_old, last_new) = (old[old.len() - 1], new[new.len() - 1]);
    old.iter().map(move |&old| (old, last_new)).chain(new.iter().map(move |&new| (last_old, new)))
}

pub fn differences(comparison: &Comparison) -> Vec<String> {
    let of_pair = |(old, new): (&Evidence, &Evidence)| {
        let [old, new] = [&old.environment, &new.environment];
        let facts = [old, new].map(|side| {
            [
                ("settings", Some(side.settings.join(" ")).filter(|settings| !settings.is_empty())),
                ("board name", side.board.clone()),
                ("clbandwidth", Some(side.tool_version.clone())),
            ]
            .map(|(what, value)| (what, value.unwrap_or_else(|| "none".into())))
        });
        let ours = facts[0].iter().zip(&facts[1]).filter(|(old, new)| old != new);
        let ours = ours.map(|((what, old), (_, new))| format!("{what}: {old} -> {new}"));
        old.setup.differences(&new.setup).into_iter().chain(ours).collect_vec()
    };
    pairs(comparison).flat_map(of_pair).unique().collect()
}

fn machine_differences(comparison: &Comparison) -> Vec<String> {
    let of_pair = |(old, new): (&Evidence, &Evidence)| {
        let new = &new.environment.setup;
        Setup { device: new.device.clone(), ..old.environment.setup.clone() }.differences(new)
    };
    pairs(comparison).flat_map(of_pair).unique().collect()
}

pub fn warnings(comparison: &Comparison) -> Vec<String> {
    let of_run = |run: &&Evidence| {
        let incomplete = (!run.environment.finished).then(|| "it is incomplete".to_owned());
        let warnings = incomplete.into_iter().chain(run.environment.warnings.clone());
        warnings.map(|warning| format!("{}: {warning}", run.name)).collect_vec()
    };
    comparison.old.iter().chain(comparison.new).flat_map(of_run).unique().collect()
}

fn span(span: Span) -> String {
    format!("{}, {}", span.series, size_range(span.from_bytes, span.to_bytes))
}

/// `upload/map/alloc-host-ptr/plain, 1-32 MiB: 31% slower, 27-35%`
pub fn change(change: &Change) -> String {
    let Change { percent, direction, percent_low, percent_high, peak_percent, peak_bytes, .. } = change;
    let low = percent_low.to_string();
    let line = format!("{}: {percent} {direction}, {}-{percent_high}", span(change.span), low.trim_end_matches('%'));
    // A mean over the range would hide it.
    if peak_percent.0 > 1.5 * percent_high.0 { format!("{line} ({peak_percent} at {peak_bytes})") } else { line }
}

pub fn lapse(lapse: &Lapse) -> String {
    let what = match (lapse.old, lapse.new) {
        (Standing::Ok, Standing::Ok) => "too few rounds".into(),
        (old, new) if old == new => format!("{old} on both sides"),
        (old, new) => format!("was {old}, now {new}"),
    };
    let note = lapse.note.iter().filter(|note| !note.is_empty()).map(|note| format!(" ({note})")).join("");
    format!("{}: {what}{note}", span(lapse.span))
}
