//! Runs of invented figures, so that a verdict's test does not depend on the machine.

use std::{fmt::Write, fs, path::PathBuf};

use clbandwidth::{
    case::{Case, METHOD_REVISION, Series, Suite},
    setup::DeviceKind,
    store::{Environment, FORMAT_VERSION},
    units::Bytes,
};
use itertools::iproduct;
use jiff::{SignedDuration, Timestamp};

use crate::support::Scratch;

pub const MAP: &str = "upload/map/alloc-host-ptr/end-to-end";
pub const HEADER: &str =
    "round,job,method,flag,variant,bytes,status,seconds,worst_seconds,cpu_seconds,device_seconds,note";

/// One case in one round.
struct Cells {
    case: Case,
    round: u32,
    seconds: f64,
    /// What the slowest transfer takes more.
    stall: f64,
    cores: f64,
    /// The row from its status on, if it has no times.
    problem: Option<&'static str>,
}

type Twist = Box<dyn Fn(&mut Cells)>;

/// The quick suite at 10 GB/s and 20 µs, with rounds that differ by up to 4%.
pub struct Invented {
    pub environment: Environment,
    twists: Vec<Twist>,
}

impl Invented {
    pub fn new() -> Self {
        let mut environment = Environment {
            format_version: FORMAT_VERSION,
            method_revision: METHOD_REVISION,
            finished: true,
            rounds: 10,
            ..Environment::default()
        };
        let device = &mut environment.setup.device;
        (device.name, device.kind, device.driver_version) = ("Invented".into(), DeviceKind::Gpu, "1.0".into());
        Self { environment, twists: Vec::new() }.suite(Suite::Quick)
    }

    pub fn suite(self, suite: Suite) -> Self {
        let cases = iproduct!(suite.series(), suite.sizes().0).map(|(series, size)| series.at(size));
        self.with(|environment| environment.cases = cases.collect())
    }

    pub fn with(mut self, change: impl FnOnce(&mut Environment)) -> Self {
        change(&mut self.environment);
        self
    }

    pub fn driver(self, version: &str) -> Self {
        self.with(|environment| environment.setup.device.driver_version = version.into())
    }

    /// Multiplies the times of the cases whose id starts with `prefix`, from a size up.
    pub fn slowed(self, prefix: &'static str, from: Bytes, factor: f64) -> Self {
        self.twisted(prefix, from, move |cells| cells.seconds *= factor)
    }

    /// `cells` is the row from its status on.
    pub fn failing(self, prefix: &'static str, from: Bytes, cells: &'static str) -> Self {
        self.twisted(prefix, from, move |row| row.problem = row.problem.or(Some(cells)))
    }

    pub fn failing_in_round(self, round: u32, prefix: &'static str, cells: &'static str) -> Self {
        self.twisted(prefix, Bytes(0), move |row| row.problem = row.problem.or((row.round == round).then_some(cells)))
    }

    /// Adds seconds to each transfer.
    pub fn delayed(self, seconds: f64, applies: fn(Series) -> bool) -> Self {
        self.twisted("", Bytes(0), move |cells| cells.seconds += if applies(cells.case.series) { seconds } else { 0.0 })
    }

    /// Rounds are five times slower and five times faster by turns.
    pub fn erratic(self, prefix: &'static str) -> Self {
        self.twisted(prefix, Bytes(0), |cells| cells.seconds *= [5.0, 0.2][cells.round as usize % 2])
    }

    pub fn using_cores(self, prefix: &'static str, cores: f64) -> Self {
        self.twisted(prefix, Bytes(0), move |cells| cells.cores = cores)
    }

    /// One transfer in each round takes 10 ms more.
    pub fn stalling(self, prefix: &'static str) -> Self {
        self.twisted(prefix, Bytes(0), |cells| cells.stall = 10e-3)
    }

    fn twisted(mut self, prefix: &'static str, from: Bytes, twist: impl Fn(&mut Cells) + 'static) -> Self {
        self.twists.push(Box::new(move |cells| {
            if cells.case.size >= from && cells.case.to_string().starts_with(prefix) {
                twist(cells);
            }
        }));
        self
    }

    /// Each run that is stored starts an hour after the last, and has other noise.
    pub fn store(mut self, out: &Scratch, name: &str) -> PathBuf {
        let earlier = out.runs().len();
        self.environment.started = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(earlier as i64);
        let mut random = fastrand::Rng::with_seed(earlier as u64);
        let mut rows = format!("{HEADER}\n");
        for (round, &case) in iproduct!(1..=self.environment.rounds, &self.environment.cases) {
            let bytes = if case.series == Series::LAUNCH { 0.0 } else { case.size.0 as f64 };
            let seconds = (20e-6 + bytes / 1e10) * (0.96 + 0.08 * random.f64());
            let mut cells = Cells { case, round, seconds, stall: 0.0, cores: 1.0, problem: None };
            self.twists.iter().for_each(|twist| twist(&mut cells));
            let Cells { seconds, stall, cores, problem, .. } = cells;
            let cells = problem.map_or(format!("ok,{seconds},{},{},,", seconds + stall, seconds * cores), String::from);
            writeln!(rows, "{round},{},{},{cells}", case.series.to_string().replace('/', ","), case.size.0).unwrap();
        }
        let folder = out.path().join("results").join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("rounds.csv"), rows).unwrap();
        fs::write(folder.join("environment.json"), serde_json::to_string_pretty(&self.environment).unwrap()).unwrap();
        folder
    }
}

/// A folder with the runs `old` and `new`.
pub fn pair(old: Invented, new: Invented) -> Scratch {
    let out = Scratch::new();
    old.store(&out, "old");
    new.store(&out, "new");
    out
}
