//! Whether frames got worse than in a stored run. The model is that of `compare`, with a spell as a block.

use itertools::Itertools;
use serde::Serialize;
use statrs::statistics::Statistics;

use super::{Answer, Figures};
use crate::{
    analysis::verdict::{self, Block, Direction, Judged, Obstacle, Percent, Rules, Verdict, judge, sees_enough},
    case::{
        Problem, Series,
        frame::{self, Controls, Design, Spell, median},
    },
    store::{Environment, FrameRun},
};

/// A figure of one spell, of which less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Measure {
    P50,
    /// The spell's highest latency, which shows stalls that stay within the budget.
    Slowest,
    Late,
    Cpu,
    /// Stands in for latency where the baseline did not hold the rate, and latency was only the backlog.
    TimePerFrame,
}

impl Measure {
    fn all_of(old: &Figures) -> &'static [Self] {
        if old.holds_rate {
            &[Self::P50, Self::Slowest, Self::Late, Self::Cpu]
        } else {
            &[Self::TimePerFrame, Self::Cpu]
        }
    }

    fn of(self, figures: &Figures, spell: &Spell) -> Option<f64> {
        let latencies = spell.frames().iter().map(|frame| frame.latency.0);
        match self {
            Self::P50 => median(latencies),
            Self::Slowest => latencies.reduce(f64::max),
            // Half a frame gives a spell with none late a logarithm.
            Self::Late => Some((figures.late_in(spell) as f64 + 0.5) / (spell.frames().len() + 1) as f64),
            Self::Cpu => Some(spell.frames().iter().map(|frame| frame.cpu.0).mean()).filter(|&cpu| cpu > 0.0),
            Self::TimePerFrame => spell.rate().map(f64::recip),
        }
    }

    fn blocks(self, figures: &Figures, rules: &Rules) -> Vec<Block> {
        let block = |spell: &Spell| {
            let controls = spell.outcome.as_ref().ok()?.controls.filter(|_| !rules.whole_system);
            let controls = controls.into_iter().flat_map(|Controls { memcpy, wake }| [memcpy.0.ln(), wake.0.ln()]);
            Some(Block { log: self.of(figures, spell)?.ln(), controls: controls.collect() })
        };
        figures.spells.iter().copied().filter_map(block).collect()
    }

    fn margin(self, rules: &Rules) -> Percent {
        let least = verdict::Measure::Cpu.least_margin();
        if self == Self::Cpu && least > rules.margin { least } else { rules.margin }
    }

    /// Whether it is the design's speed, which a verdict must not be blind to.
    fn is_speed(self) -> bool {
        matches!(self, Self::P50 | Self::TimePerFrame)
    }
}

/// One measure of one design, in both runs.
pub struct Test<'a> {
    pub old: &'a Figures<'a>,
    pub new: &'a Figures<'a>,
    pub measure: Measure,
    /// `None` with too few spells, or where the runs cannot be compared.
    pub judged: Option<Judged>,
    pub is_accepted: bool,
}

impl Test<'_> {
    pub fn id(&self) -> String {
        id(self.old.design, self.measure)
    }

    pub fn went(&self, direction: Direction) -> bool {
        self.judged.as_ref().is_some_and(|judged| judged.direction == Some(direction))
    }

    pub fn is_regression(&self) -> bool {
        self.went(Direction::Slower) && !self.is_accepted
    }
}

pub struct Comparison<'a> {
    pub old: &'a FrameRun,
    pub new: &'a FrameRun,
    pub rules: &'a Rules,
    pub obstacle: Option<Obstacle>,
    pub tests: Vec<Test<'a>>,
    /// The baseline's finalists that have no figures now, unless that is accepted.
    pub lost: Vec<Design>,
    pub findings: Vec<(Design, &'a Problem)>,
}

impl<'a> Comparison<'a> {
    pub fn new([old, new]: [&'a FrameRun; 2], [before, after]: [&'a Answer<'a>; 2], rules: &'a Rules) -> Self {
        let obstacle = Obstacle::between(&old.environment, &new.environment, rules.same_device);
        let count = ids(before).len();
        let (mut tests, mut lost) = (Vec::new(), Vec::new());
        for was in &before.designs {
            let Some(is) = after.figures(was.design) else {
                lost.extend(Some(was.design).filter(|design| !rules.accepted.allows_loss(&design.to_string())));
                continue;
            };
            let is_comparable = obstacle.is_none() && same_methods(was.design, &old.environment, &new.environment);
            for &measure in Measure::all_of(was) {
                let judged =
                    judge(&measure.blocks(was, rules), &measure.blocks(is, rules), measure.margin(rules), count);
                let judged = judged.filter(|_| is_comparable);
                let limit = rules.accepted.limit(&id(was.design, measure));
                let is_accepted = judged.as_ref().zip(limit).is_some_and(|(judged, limit)| judged.percent <= limit);
                tests.push(Test { old: was, new: is, measure, judged, is_accepted });
            }
        }
        Self { old, new, rules, obstacle, tests, lost, findings: after.findings() }
    }

    pub fn verdict(&self) -> Verdict {
        if !self.findings.is_empty() || !self.lost.is_empty() || self.tests.iter().any(Test::is_regression) {
            Verdict::Regression
        } else if self.is_blind() {
            Verdict::NoVerdict
        } else {
            Verdict::NoRegression
        }
    }

    /// One for each design.
    pub fn speeds(&self) -> impl Iterator<Item = &Test<'a>> {
        self.tests.iter().filter(|test| test.measure.is_speed())
    }

    fn is_blind(&self) -> bool {
        let seen =
            |limit| self.speeds().flat_map(|test| &test.judged).filter(|judged| judged.detectable <= limit).count();
        let all = self.speeds().count();
        all == 0
            || !sees_enough(seen(self.rules.blind_limit()), all)
            || self.rules.must_detect.is_some_and(|limit| seen(limit) < all)
    }
}

/// What `--accept` can name.
pub fn ids(baseline: &Answer) -> Vec<String> {
    let ids =
        |figures: &Figures| Measure::all_of(figures).iter().map(|&measure| id(figures.design, measure)).collect_vec();
    baseline.designs.iter().flat_map(ids).collect()
}

fn id(design: Design, measure: Measure) -> String {
    format!("{design}/{measure}")
}

/// Whether clbandwidth carried out the design's ways alike in both runs.
fn same_methods(design: Design, old: &Environment, new: &Environment) -> bool {
    let is_used = |series: &Series| {
        let way = Some(frame::Way { method: series.method, flag: series.flag });
        frame::Direction::BOTH
            .into_iter()
            .any(|direction| direction.job() == series.job && design.way(direction) == way)
    };
    let mut revised = old.revisions.keys().chain(new.revisions.keys()).copied().filter(is_used);
    revised.all(|series| old.revision(series) == new.revision(series))
}
