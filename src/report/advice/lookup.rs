//! The answer for every size, worked out here so that a page only looks it up.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};
use serde::Serialize;

use super::{
    Question,
    notes::{self, Note},
};
use crate::{
    analysis::{
        advice::{self, Contest, Linear, Reservation},
        summary::Summary,
    },
    case::{Job, Series, Variant},
    report::{
        chart::Colour,
        recipe::{Program, Transfer, Way},
        words::{situation, usage_with_flag, way},
    },
    store::{Environment, Run},
    units::Bytes,
};

#[derive(Serialize)]
pub struct Lookup {
    situations: Vec<Situation>,
    /// Pieces of C. `@UPLOAD@` and `@DOWNLOAD@` stand for the sizes in bytes.
    parts: Vec<String>,
    /// For `UPLOAD+DOWNLOAD`, two ids of series of which one may be empty: the parts that make its program.
    programs: BTreeMap<String, Vec<usize>>,
}

#[derive(Serialize)]
struct Situation {
    job: Job,
    variant: Variant,
    title: String,
    segments: Vec<Segment>,
}

#[derive(Serialize)]
struct Segment {
    from: Bytes,
    to: Bytes,
    series: Series,
    way: String,
    calls: String,
    colour: Colour,
    seconds: Linear,
    is_baseline: bool,
    /// `None` for the baseline itself, and where that does not work.
    saved: Option<Linear>,
    cpu_saved: Option<Linear>,
    saves: &'static str,
    /// `@SIZES@` stands for the sizes that were asked about.
    notes: Vec<Note>,
}

impl Lookup {
    pub fn new(run: &Run, summary: &Summary) -> Self {
        let mut contests = Question::default().select(&Contest::all(summary));
        contests.retain(|contest| contest.job.is_one_way() && contest.includes_full_kernel());
        let situations = contests.iter().map(|contest| Situation {
            job: contest.job,
            variant: contest.variant,
            title: situation(contest.job, contest.variant),
            segments: contest.segments().map(|segment| Segment::new(contest, &segment, &run.environment)).collect(),
        });
        let mut lookup = Self { situations: situations.collect(), parts: Vec::new(), programs: BTreeMap::new() };

        for variant in [Variant::EndToEnd, Variant::InPlace] {
            let advised = |job| {
                let choices = contests.iter().filter(move |c| (c.job, c.variant) == (job, variant));
                choices
                    .flat_map(Contest::choices)
                    .map(|choice| Some(choice.series))
                    .chain([None])
                    .unique()
                    .collect_vec()
            };
            for (upload, download) in iproduct!(advised(Job::Upload), advised(Job::Download)) {
                lookup.add_program(upload, download, &run.environment);
            }
        }
        lookup
    }

    fn add_program(&mut self, upload: Option<Series>, download: Option<Series>, environment: &Environment) {
        let transfer = |series: Option<Series>| Some(Transfer { way: Way::of(series?)?, sizes: Vec::new() });
        let tuning = environment.setup.tuning;
        let program = Program { upload: transfer(upload), download: transfer(download), pace: None, tuning };
        let Ok(parts) = program.parts("@UPLOAD@", "@DOWNLOAD@") else { return };
        let indices = parts.into_iter().map(|part| {
            self.parts.iter().position(|known| *known == part).unwrap_or_else(|| {
                self.parts.push(part);
                self.parts.len() - 1
            })
        });
        let key = [upload, download].map(|series| series.map_or(String::new(), |series| series.to_string())).join("+");
        self.programs.insert(key, indices.collect());
    }
}

impl Segment {
    fn new(contest: &Contest, segment: &advice::Segment, environment: &Environment) -> Self {
        let series = segment.choice.series;
        let mut reservations = contest.reservations(segment.choice, environment);
        reservations.extend(segment.is_extrapolated().then_some(Reservation::Extrapolated));
        let baseline = segment.baseline.filter(|_| series != contest.baseline());
        Self {
            from: segment.from,
            to: segment.to,
            series,
            way: way(series),
            calls: usage_with_flag(series),
            colour: Colour::of(series.method),
            seconds: segment.seconds,
            is_baseline: series == contest.baseline(),
            saved: baseline.map(|(seconds, _)| seconds - segment.seconds),
            cpu_saved: baseline.map(|(_, cpu)| cpu - segment.cpu),
            saves: if reservations.contains(&Reservation::NonBlockingBaseline) { "saves at most" } else { "saves" },
            notes: notes::on_reservations(reservations, "@SIZES@", environment),
        }
    }
}
