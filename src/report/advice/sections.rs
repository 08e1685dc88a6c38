//! What `advise` prints.

use itertools::Itertools;

use super::{
    Advice,
    answer::{self, Answer, Times, at_most},
    bandwidths::bandwidths,
    notes::Note,
    section::{Layout, Row, Section},
};
use crate::{
    analysis::summary::Summary,
    case::{Job, Variant},
    report::{
        run::{About, failures},
        words::milliseconds,
    },
    units::Seconds,
};

const NOTHING: &str = "No advice: this run has no transfer that was measured without a fault.";

impl Advice {
    /// A fault of the driver comes before any advice.
    pub fn render(&self, about: &About, summary: &Summary, layout: Layout, with_evidence: bool) -> String {
        let mut sections = vec![Section::Quoted(about.to_string())];
        sections.extend(failures(summary).map(Section::Quoted));
        let mut notes = self.notes.clone();
        if self.answers.iter().any(|answer| answer.rows[0].record.times.is_some()) {
            sections.extend(self.times());
        } else {
            sections.push(ranges(&self.answers.iter().collect_vec(), answer::Row::doubts));
            notes.splice(0..0, self.zero_copy_note().filter(|_| !with_evidence));
        }
        if with_evidence {
            sections.push(Section::Notes(notes));
            sections.extend(self.evidence().into_iter().chain(bandwidths(summary)));
        } else {
            let more = "Add --code for a C program, or --evidence. At your frame rate:";
            notes.push(Note::new(more, Some("clbandwidth frame".into())));
            sections.push(Section::Notes(notes));
        }
        layout.render(sections)
    }

    /// For the sizes that were asked about: a row for each direction, and one for both.
    fn times(&self) -> Option<Section> {
        let mut rows = Vec::new();
        for (variant, answers) in by_variant(self.answers.iter()) {
            rows.push(heading(variant));
            let picks = answers.iter().map(|answer| (answer.job, &answer.rows[0])).collect_vec();
            for &(job, pick) in &picks {
                let cells = [job.to_string(), pick.usage()].into_iter().chain(savings(&[pick]));
                rows.push(Row { remark: pick.doubts(), ..Row::new(cells) });
            }
            if let [(Job::Upload, upload), (Job::Download, download)] = picks[..] {
                rows.push(Row::new(["a frame".into(), String::new()].into_iter().chain(savings(&[upload, download]))));
            }
        }
        let sizes = self.answers.iter().map(|answer| format!("{} {}", answer.job, answer.rows[0].sizes)).unique();
        let title = format!("What to use to {}, and what it saves over {}", { sizes }.join(" and "), self.baselines());
        Section::table(&title, &["", "calls and flag", "time", "saves", "CPU saved"], rows)
    }

    fn baselines(&self) -> String {
        baselines(&self.answers.iter().collect_vec())
    }

    pub(super) fn zero_copy_note(&self) -> Option<Note> {
        let verdicts = self.zero_copy.iter().map(|map| map.verdict).unique().collect_vec();
        let with_flags = |verdict: &&str| {
            let flags = self.zero_copy.iter().filter(|map| map.verdict == *verdict).map(|map| map.flag).join(", ");
            format!("With flag {flags}: {verdict}")
        };
        let answer = verdicts.iter().map(with_flags).join(". ");
        (!verdicts.is_empty()).then(|| Note::new(format!("Is a map zero-copy? {answer}."), None))
    }

    fn evidence(&self) -> Vec<Section> {
        let contests = self.answers.iter().flat_map(|answer| {
            answer.rows.iter().map(|row| Row {
                remark: Some(row.others.join("; ")).filter(|others| !others.is_empty()),
                ..Row::new([&answer.situation, &row.range, &row.way, &format!("{} cores", row.cores)])
            })
        });
        let maps = self
            .zero_copy
            .iter()
            .map(|map| Row { remark: Some(map.evidence.clone()), ..Row::new([map.constant.as_str(), map.verdict]) });
        let costs = [
            ("A new buffer for each frame, against reusing one", &self.new_buffers),
            ("Fixed cost: the time of the smallest transfer, over the flags", &self.fixed_costs),
        ];
        let costs = costs.map(|(title, table)| Section::table(title, &table.header, table.rows.iter().map(Row::new)));
        let no_header: &[&str] = &[];
        let sections = [
            Section::table(
                "Map or copy? The advised way, and each other method with its best flag",
                no_header,
                contests,
            ),
            Section::table("Is a map zero-copy? A bare map and unmap, by flag", no_header, maps),
        ];
        sections.into_iter().chain(costs).flatten().collect()
    }
}

/// For every size.
pub(super) fn ranges(answers: &[&Answer], remark: fn(&answer::Row) -> Option<String>) -> Section {
    let mut rows = Vec::new();
    for (variant, answers) in by_variant(answers.iter().copied()) {
        rows.push(heading(variant));
        for answer in answers {
            rows.extend(answer.rows.iter().enumerate().map(|(index, row)| {
                let job = if index == 0 { answer.job.to_string() } else { String::new() };
                let cells = [job, row.sizes.clone(), row.usage(), row.speedup.clone().unwrap_or_default()];
                Row { remark: remark(row), ..Row::new(cells) }
            }));
        }
    }
    let title = format!("What to use, and its speed over {}", baselines(answers));
    Section::table(&title, &[] as &[&str], rows).unwrap_or(Section::Quoted(NOTHING.into()))
}

fn by_variant<'a>(answers: impl Iterator<Item = &'a Answer>) -> impl Iterator<Item = (Variant, Vec<&'a Answer>)> {
    answers.into_group_map_by(|answer| answer.variant).into_iter().sorted_by_key(|&(variant, _)| variant)
}

fn heading(variant: Variant) -> Row {
    let text = match variant {
        Variant::EndToEnd => "If your data is in your own array:".into(),
        Variant::InPlace => "If you can work in place, in memory that OpenCL gives you:".into(),
        _ => format!("Variant {variant}:"),
    };
    Row { is_heading: true, ..Row::new([text]) }
}

fn baselines(answers: &[&Answer]) -> String {
    let names = answers.iter().map(|answer| match answer.job {
        Job::OnDevice | Job::CrossDevice => "clEnqueueCopyBuffer",
        _ => "plain read/write",
    });
    names.unique().join(" or ")
}

/// The time of these transfers together, the time that they save, and the CPU time that they save.
fn savings(picks: &[&answer::Row]) -> [String; 3] {
    let total =
        |time: fn(Times) -> Option<Seconds>| picks.iter().map(|pick| time(pick.record.times?)).sum::<Option<Seconds>>();
    let is_plain = picks.iter().all(|pick| pick.speedup.is_none());
    let is_upper_bound = picks.iter().any(|pick| pick.gain_is_upper_bound());
    let saved = |time: Option<Seconds>| {
        time.filter(|_| !is_plain)
            .map_or("-".into(), |time| at_most(is_upper_bound && time.0 > 0.0, &milliseconds(time)))
    };
    [
        total(|times| Some(times.seconds)).map_or("-".into(), milliseconds),
        saved(total(|times| Some(times.baseline_seconds? - times.seconds))),
        saved(total(|times| Some(times.baseline_cpu_seconds? - times.cpu_seconds))),
    ]
}
