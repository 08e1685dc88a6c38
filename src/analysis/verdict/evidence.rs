//! A run as verdicts see it, and whether two runs can be set side by side.

use std::fmt;

use itertools::Itertools;
use statrs::statistics::Statistics;

use crate::{
    analysis::summary::{FEWEST_ROUNDS, Figure, Summary, summarise},
    case::Case,
    store::{Environment, Run},
};

#[derive(Clone, Debug)]
pub struct Evidence {
    pub name: String,
    pub environment: Environment,
    pub summary: Summary,
}

impl Evidence {
    pub fn of(run: &Run) -> Self {
        Self { name: run.name.clone(), environment: run.environment.clone(), summary: summarise(&run.rows) }
    }

    /// The most rounds that any case has a figure in.
    pub fn rounds(&self) -> usize {
        self.summary.values().flatten().map(|figure| figure.rounds.len()).max().unwrap_or(0)
    }

    /// Those that were planned, and those that were measured. Most come twice.
    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.environment.cases.iter().chain(self.summary.keys()).copied()
    }

    /// How many cases gave wrong data, an error, a crash or a time-out.
    pub fn findings(&self) -> usize {
        self.summary.values().filter(|outcome| outcome.as_ref().is_err_and(|problem| problem.kind.is_finding())).count()
    }

    pub fn figure(&self, case: Case) -> Option<&Figure> {
        self.summary.get(&case)?.as_ref().ok()
    }

    /// Whether the two set out to measure the same cases.
    pub fn has_plan_of(&self, other: &Self) -> bool {
        self.environment.cases == other.environment.cases
    }

    /// Whether `ab` measured the two turn by turn.
    pub fn is_partner_of(&self, other: &Self) -> bool {
        self.environment.partner.as_ref() == Some(&other.name) && other.environment.partner.as_ref() == Some(&self.name)
    }
}

/// Old time over new time, each the geometric mean of its runs.
pub fn speed(old: &[&Evidence], new: &[&Evidence], case: Case) -> Option<f64> {
    let time = |runs: &[&Evidence]| runs.iter().filter_map(|run| Some(run.figure(case)?.seconds.0)).geometric_mean();
    Some(time(old) / time(new)).filter(|speed| speed.is_finite())
}

/// Why speeds cannot be judged.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    OtherHardware(String),
    OtherRevision(u32, u32),
    /// Beside a second worker, and in short turns, some cases take a third more or less time.
    OnlyOneOfAb,
    NothingInCommon,
    FewRounds,
}

impl Obstacle {
    /// What keeps two runs apart, whatever they measured.
    pub fn between(old: &Environment, new: &Environment, same_device: bool) -> Option<Self> {
        match other_hardware(old, new).filter(|_| !same_device) {
            Some(difference) => Some(Self::OtherHardware(difference)),
            None if old.method_revision != new.method_revision => {
                Some(Self::OtherRevision(old.method_revision, new.method_revision))
            }
            None => (old.partner.is_some() != new.partner.is_some()).then_some(Self::OnlyOneOfAb),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherHardware(difference) => {
                write!(f, "the runs are of other hardware ({difference}). If it is the same, add --same-device")
            }
            Self::OtherRevision(old, new) => write!(
                f,
                "the runs have method revisions {old} and {new}, so clbandwidth itself measured differently. \
                 Run both drivers with one version of it"
            ),
            Self::OnlyOneOfAb => write!(
                f,
                "only one side was measured by `ab`, whose turns give other times than `run`. Measure both in one way"
            ),
            Self::NothingInCommon => write!(f, "no transfer has figures in both runs"),
            Self::FewRounds => write!(f, "each side needs at least {FEWEST_ROUNDS} rounds"),
        }
    }
}

/// Names and vendor ids change with the driver, so they do not count.
fn other_hardware(old: &Environment, new: &Environment) -> Option<String> {
    let [old, new] = [&old.setup, &new.setup];
    let facts = [
        ("board", old.machine.board_model.clone(), new.machine.board_model.clone()),
        ("CPU", old.machine.cpu_model.clone(), new.machine.cpu_model.clone()),
        ("device type", Some(old.device.kind.to_string()), Some(new.device.kind.to_string())),
    ];
    let gpus = old.device.gpu_model().zip(new.device.gpu_model()).map(|(old, new)| ("GPU", Some(old), Some(new)));
    let (what, old, new) = facts.into_iter().chain(gpus).find(|(_, old, new)| old != new)?;
    Some(format!("{what}: {}", [old, new].iter().map(|fact| fact.as_deref().unwrap_or("unknown")).join(" against ")))
}

/// Whether two runs belong to one history: the same device of the same board.
pub fn same_history(one: &Environment, other: &Environment) -> bool {
    let [a, b] = [&one.setup.device, &other.setup.device];
    let told_apart_by_one_driver = a.same_driver(b) && a.name != b.name;
    one.board == other.board && !told_apart_by_one_driver && other_hardware(one, other).is_none()
}
