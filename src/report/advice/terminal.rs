//! The advice as text: in full for `advise`, and in brief for the end of a run.

use itertools::Itertools;

use super::{Advice, choices::Row, costs::Table};
use crate::{
    case::Job,
    report::{terminal::table, words::calls},
};

const NOTHING: &str = "No advice: no transfer in this run has a sound figure.";
const DUELS: &str = "Map or copy? Each with its best flag, clEnqueueMapBuffer is";

impl Advice {
    pub fn brief(&self) -> String {
        let picks =
            self.answers.iter().map(|answer| [answer.situation.clone(), answer.rows.iter().map(Row::brief).join("; ")]);
        let verdicts = self.zero_copy.iter().map(|map| map.verdict).unique().map(|verdict| {
            let flags = self.zero_copy.iter().filter(|map| map.verdict == verdict).map(|map| map.flag).join(", ");
            format!("With flag {flags}: {verdict}")
        });
        let zero_copy =
            (!self.zero_copy.is_empty()).then(|| format!("Is a map zero-copy? {}.", { verdicts }.join(". ")));
        let picks = section(&self.picks_title(), &[], picks).unwrap_or(NOTHING.into());
        let parts = [Some(picks), self.duel_section(), zero_copy, self.new_buffer_line.clone()];
        parts.iter().flatten().chain(&self.notes).join("\n")
    }

    pub fn full(&self) -> String {
        let rows = || self.answers.iter().flat_map(|answer| &answer.rows);
        let picks = self.answers.iter().flat_map(|answer| {
            answer.rows.iter().enumerate().map(|(index, row)| {
                let situation = if index == 0 { &answer.situation } else { "" };
                let time_or_sizes = row.time.as_ref().unwrap_or(&row.sizes);
                [situation, time_or_sizes, &row.way, row.speedup.as_deref().unwrap_or("-"), &row.cores, &row.ties]
            })
        });
        let header = ["", if self.size.is_some() { "time" } else { "sizes" }, "use", "speed", "cores", "tied with"];
        let methods = rows().map(|row| row.record.method).sorted().dedup();
        let methods = methods.map(|method| [method.to_string(), calls(Job::RoundTrip, method)]);
        let maps = self.zero_copy.iter().map(|map| [map.flag.to_string(), map.verdict.into(), map.evidence.clone()]);
        let titled =
            |title, Table { header, rows }: &Table| section(title, &header.iter().map(|h| &**h).collect_vec(), rows);
        let parts = [
            section(&self.picks_title(), &header, picks).or(Some(NOTHING.into())),
            section("The calls (docs/recipes.md has code to copy)", &[], methods),
            self.duel_section(),
            section("Is a map zero-copy? A bare map and unmap, by flag", &[], maps),
            match self.size {
                Some(_) => self.new_buffer_line.clone(),
                None => titled("A new buffer for each frame, against reusing one", &self.new_buffers),
            },
            titled("Fixed cost: the time of the smallest transfer, over the flags", &self.fixed_costs)
                .filter(|_| self.size.is_none()),
            (!self.notes.is_empty()).then(|| self.notes.join("\n")),
        ];
        parts.iter().flatten().join("\n\n")
    }

    fn picks_title(&self) -> String {
        let size = self.size.map_or(String::new(), |size| format!(" for {size}"));
        let baselines = self.answers.iter().map(|answer| &answer.baseline).unique().join(" or ");
        format!("What to use{size}, and its speed over {baselines}")
    }

    fn duel_section(&self) -> Option<String> {
        let rows = self.duel_rows.iter();
        section(
            DUELS,
            &[],
            rows.map(|[situation, rival, outcome]| [situation.clone(), format!("against {rival}"), outcome.clone()]),
        )
    }
}

/// A title above an indented table, unless there are no rows.
fn section(
    title: &str,
    header: &[&str],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>,
) -> Option<String> {
    let mut rows = rows.into_iter().peekable();
    rows.peek()?;
    Some(format!("{title}:\n  {}", table(header, rows).replace('\n', "\n  ")))
}
