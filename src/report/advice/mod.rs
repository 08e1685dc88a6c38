//! The advice on one run, put into words once for the terminal and the page.

mod choices;
mod costs;
mod duels;
mod terminal;

pub use choices::{Answer, Record};
use itertools::Itertools;
use serde::Serialize;

pub use crate::analysis::advice::Question;
use crate::{
    analysis::{
        advice::{Contest, Duel, fixed_costs, map_evidence, new_buffer_costs},
        summary::Summary,
    },
    case::{Job, Method, Variant},
    setup::Device,
    units::Bytes,
};

#[derive(Serialize)]
pub struct Advice {
    pub answers: Vec<Answer>,
    /// The situation, the rival's call, and how map fares against it.
    duel_rows: Vec<[String; 3]>,
    zero_copy: Vec<costs::ZeroCopy>,
    fixed_costs: costs::Table,
    new_buffers: costs::Table,
    new_buffer_line: Option<String>,
    /// What this run cannot say, and what would.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub duels: Vec<Duel>,
    #[serde(skip)]
    size: Option<Bytes>,
}

impl Advice {
    pub fn new(summary: &Summary, device: &Device, question: &Question) -> Self {
        let all = Contest::all(summary);
        let chosen = question.select(&all);
        let duels = question.duels(&all);
        let of_jobs = all.into_iter().filter(|contest| question.covers_job(contest.job)).collect_vec();
        let new_buffers = new_buffer_costs(&of_jobs);
        let answers = chosen.iter().map(|contest| Answer::new(contest, question.size)).collect_vec();

        let mut notes = answers.iter().flat_map(|answer| answer.note.clone()).unique().collect_vec();
        if question.covers(Job::Upload, Variant::EndToEnd) {
            notes.extend(choices::wins_of_new_buffers(&of_jobs, question.size));
        }
        if question.variants.is_empty() && chosen.iter().any(|c| c.job.is_one_way() && !c.includes_full_kernel()) {
            notes.push(HAND_OVER_ONLY.into());
        }
        notes
            .extend(duels::unanswered(&duels, chosen.iter().map(|contest| contest.job).filter(|job| job.is_one_way())));
        let imports = |method| matches!(method, Method::ImportHost | Method::ImportDmaBuf);
        if (device.imports_host || device.imports_dma_buf) && !summary.keys().any(|case| imports(case.series.method)) {
            notes.push(CAN_IMPORT.into());
        }
        Self {
            duel_rows: duels.iter().map(|duel| duels::row(duel, question.size)).collect(),
            zero_copy: map_evidence(summary, device).iter().map(costs::ZeroCopy::new).collect(),
            fixed_costs: costs::fixed(&fixed_costs(&of_jobs)),
            new_buffer_line: costs::new_buffer_line(&new_buffers, question.size),
            new_buffers: costs::new_buffers(&new_buffers),
            size: question.size,
            answers,
            duels,
            notes,
        }
    }

    /// What `--json` prints.
    pub fn records(&self) -> Vec<&Record> {
        self.answers.iter().flat_map(|answer| &answer.rows).map(|row| &row.record).collect()
    }
}

const HAND_OVER_ONLY: &str = "This rests on the hand-over alone, which can leave a kernel to pay. \
    For advice that counts that too: clbandwidth run --variant end-to-end,in-place";
const CAN_IMPORT: &str = "This device can import memory without a copy (cl_arm_import_memory). To measure that: \
    clbandwidth run --method read-write,map,import-host,import-dma-buf --variant end-to-end,in-place,fresh";
