//! The cases without a figure, merged into ranges.

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::summary::Summary,
    case::{Problem, ProblemKind, Series},
    report::words::{count, size_range},
    text::printable,
};

/// The most groups that a terminal shows. The page has all.
const MOST_SHOWN: usize = 12;
const MOST_AT_THE_TOP: usize = 3;

/// Series that had one kind of problem at the same sizes.
#[derive(Serialize)]
pub struct Group {
    kind: ProblemKind,
    is_finding: bool,
    series: Vec<Series>,
    sizes: String,
    /// That of the smallest size.
    note: String,
    cases: usize,
}

/// Gravest first.
pub fn groups(summary: &Summary) -> Vec<Group> {
    let kind = |result: &Result<_, Problem>| result.as_ref().err().map(|problem| problem.kind);
    let cases = summary.iter().collect_vec();
    let ranges = cases.chunk_by(|a, b| (a.0.series, kind(a.1)) == (b.0.series, kind(b.1))).filter_map(|range| {
        let ((first, result), (last, _)) = (range[0], range[range.len() - 1]);
        let problem = result.as_ref().err()?;
        Some(((problem.kind, first.size, last.size, &problem.note), (first.series, range.len())))
    });
    let groups =
        ranges.into_group_map().into_iter().sorted_by_key(|((kind, from, ..), members)| (*kind, members[0].0, *from));
    groups
        .map(|((kind, from, to, note), members)| Group {
            kind,
            is_finding: kind.is_finding(),
            sizes: size_range(from, to),
            note: printable(note),
            cases: members.iter().map(|(_, cases)| cases).sum(),
            series: members.into_iter().map(|(series, _)| series).collect(),
        })
        .collect()
}

/// Where the driver misbehaved, for the top of a page.
#[derive(Serialize)]
pub struct Faults {
    pub title: String,
    /// The gravest few.
    lines: Vec<String>,
}

impl Faults {
    pub fn new(summary: &Summary) -> Option<Self> {
        let groups = groups(summary).into_iter().filter(|group| group.is_finding).collect_vec();
        let cases = count(groups.iter().map(|group| group.cases).sum(), "case");
        let title = match groups.first()?.kind {
            ProblemKind::WrongData => format!("The driver gave wrong data: {cases} failed"),
            _ => format!("{cases} failed"),
        };
        let line = |group: &Group| format!("{}: {} at {}", group.kind, some_of(&group.series), group.sizes);
        let rest = (groups.len() > MOST_AT_THE_TOP).then(|| format!("and {} more", groups.len() - MOST_AT_THE_TOP));
        Some(Self { title, lines: groups.iter().take(MOST_AT_THE_TOP).map(line).chain(rest).collect() })
    }
}

/// Where the driver misbehaved.
pub fn failures(summary: &Summary) -> Option<String> {
    let groups = groups(summary).into_iter().filter(|group| group.is_finding).collect_vec();
    let cases = groups.iter().map(|group| group.cases).sum();
    let mut lines = vec![format!("{} failed:", count(cases, "case"))];
    for Group { kind, series, sizes, note, .. } in groups.iter().take(MOST_SHOWN) {
        lines.push(format!("  {kind}: {} at {sizes}\n    {note}", some_of(series)));
    }
    if groups.len() > MOST_SHOWN {
        lines.push("  The report and summary.csv have the rest.".into());
    }
    (cases > 0).then(|| lines.join("\n"))
}

/// A line for what did not fit, and one for what the device lacks.
pub fn limits(summary: &Summary) -> Option<String> {
    let groups = groups(summary).into_iter().filter(|group| !group.is_finding).collect_vec();
    let mut lines = groups.chunk_by(|a, b| a.kind == b.kind).map(|groups| {
        let cases = count(groups.iter().map(|group| group.cases).sum(), "case");
        let reasons = groups.iter().map(|group| &group.note).unique().collect_vec();
        match groups[0].kind {
            ProblemKind::NoMemory => {
                let sizes = groups.iter().map(|group| &group.sizes).unique().collect_vec();
                format!("no-memory, {cases} at {}: {}", some_of(&sizes), reasons[0])
            }
            kind => format!("{kind}, {cases}: {}", some_of(&reasons)),
        }
    });
    (!groups.is_empty()).then(|| lines.join("\n"))
}

fn some_of(items: &[impl std::fmt::Display]) -> String {
    let shown = items.iter().take(4).join("; ");
    if items.len() > 4 { format!("{shown} and {} more", items.len() - 4) } else { shown }
}
