//! Runs of invented figures, so that a verdict's test does not depend on the machine.

use std::{fmt::Write, fs, path::PathBuf};

use clbandwidth::{
    case::{Case, METHOD_REVISION, Suite},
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

/// A factor on a case's time, or its status and note.
type Twist = Box<dyn Fn(Case) -> Result<f64, &'static str>>;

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
        self.twisted(prefix, from, Ok(factor))
    }

    /// `cells` is the row from its status on.
    pub fn failing(self, prefix: &'static str, from: Bytes, cells: &'static str) -> Self {
        self.twisted(prefix, from, Err(cells))
    }

    fn twisted(mut self, prefix: &'static str, from: Bytes, twist: Result<f64, &'static str>) -> Self {
        let applies = move |case: Case| case.size >= from && case.to_string().starts_with(prefix);
        self.twists.push(Box::new(move |case| if applies(case) { twist } else { Ok(1.0) }));
        self
    }

    /// Each run that is stored starts an hour after the last, and has other noise.
    pub fn store(mut self, out: &Scratch, name: &str) -> PathBuf {
        let earlier = out.runs().len();
        self.environment.started = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(earlier as i64);
        let mut random = fastrand::Rng::with_seed(earlier as u64);
        let mut rows = format!("{HEADER}\n");
        for (round, &case) in iproduct!(1..=self.environment.rounds, &self.environment.cases) {
            let seconds = (20e-6 + case.size.0 as f64 / 1e10) * (0.96 + 0.08 * random.f64());
            let cells = match self.twists.iter().map(|twist| twist(case)).product::<Result<f64, _>>() {
                Ok(factor) => format!("ok,{0},{0},{0},,", seconds * factor),
                Err(cells) => cells.into(),
            };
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
