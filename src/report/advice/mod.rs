//! The advice on one run, put into words once for the terminal, Markdown and the page.

mod answer;
mod bandwidths;
mod closing;
mod costs;
mod lookup;
mod notes;
mod section;
mod sections;

pub use answer::{Answer, Record};
pub use closing::closing;
use itertools::Itertools;
pub use lookup::Lookup;
pub use section::Layout;
use serde::Serialize;

pub use crate::analysis::advice::Question;
use crate::{
    analysis::{
        advice::{Contest, Duel, fixed_costs, map_evidence, new_buffer_costs, unmeasured},
        summary::Summary,
    },
    case::Method,
    store::Environment,
};

#[derive(Serialize)]
pub struct Advice {
    pub answers: Vec<Answer>,
    zero_copy: Vec<costs::ZeroCopy>,
    fixed_costs: costs::Table,
    new_buffers: costs::Table,
    /// What a reader must know before acting, and what to run to learn more.
    pub notes: Vec<notes::Note>,
    /// The one of them that names the methods which the run left out.
    #[serde(skip)]
    unmeasured: Option<notes::Note>,
    #[serde(skip)]
    pub duels: Vec<Duel>,
}

impl Advice {
    pub fn new(environment: &Environment, summary: &Summary, question: &Question) -> Self {
        let mut contests = Contest::all(summary);
        let asked = question.select(&contests);
        contests.retain(|contest| question.covers_job(contest.job));

        let answer = |contest: &Contest| Answer::new(contest, question.sizes.get(&contest.job).copied(), environment);
        let answers = asked.iter().map(answer).collect_vec();
        let reservations = answers.iter().flat_map(|answer| &answer.rows).flat_map(|row| row.reservations.clone());
        let sizes = question.sizes.values().sorted().dedup().map(|size| size.0).join(",");
        let mut notes = notes::on_reservations(reservations, &sizes, environment);
        let unmeasured = notes::on_unmeasured(&unmeasured(&asked, environment));
        notes.extend(unmeasured.clone());

        let one_way = asked.iter().filter(|contest| contest.job.is_one_way());
        let duels = one_way.cartesian_product([Method::ReadWrite, Method::Copy]);
        Self {
            zero_copy: map_evidence(summary, &environment.setup.device).iter().map(costs::ZeroCopy::new).collect(),
            fixed_costs: costs::fixed(&fixed_costs(&contests)),
            new_buffers: costs::new_buffers(&new_buffer_costs(&contests)),
            duels: duels.filter_map(|(contest, rival)| contest.duel(rival)).collect(),
            answers,
            notes,
            unmeasured,
        }
    }

    /// What `--json` prints.
    pub fn records(&self) -> Vec<&Record> {
        self.answers.iter().flat_map(|answer| &answer.rows).map(|row| &row.record).collect()
    }
}
