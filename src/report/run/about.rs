//! What a run measured, and what a reader must know before trusting it.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::{
    analysis::summary::FEWEST_ROUNDS,
    case::ProblemKind,
    report::words::count,
    setup::{Device, DeviceKind},
    store::{Environment, Run},
    text::printable,
};

#[derive(Serialize)]
pub struct About {
    pub device: String,
    pub driver: String,
    /// The label, the date and the rounds.
    pub details: String,
    pub caveats: Vec<String>,
    /// The caveats that a plot carries, in a word or two.
    pub tags: Vec<&'static str>,
    /// Names and values.
    pub setup: Vec<(String, String)>,
}

/// What a run holds, of whichever kind it is.
pub struct Extent {
    /// `10 rounds`
    pub size: String,
    pub has_wrong_data: bool,
    /// What to say next of a run that is incomplete.
    pub incomplete: String,
}

impl About {
    pub fn new(run: &Run) -> Self {
        let rounds = run.rows.iter().map(|row| row.round).unique().count();
        let mut problems = run.rows.iter().filter_map(|row| row.outcome.as_ref().err());
        let (done, planned) = (run.rows.len(), run.environment.planned_rows());
        let extent = Extent {
            size: count(rounds, "round"),
            has_wrong_data: problems.any(|problem| problem.kind == ProblemKind::WrongData),
            incomplete: format!("it has {done} of {planned} rows. `clbandwidth run --resume FOLDER` finishes it."),
        };
        let mut about = Self::of(&run.environment, &run.name, extent);
        if (1..FEWEST_ROUNDS).contains(&rounds) {
            about
                .caveats
                .push(format!("With only {}, small differences cannot be told from noise.", count(rounds, "round")));
        }
        about
    }

    pub fn of(environment: &Environment, name: &str, extent: Extent) -> Self {
        let device = &environment.setup.device;
        let (mut caveats, mut tags) = (Vec::new(), Vec::new());
        if extent.has_wrong_data {
            tags.push("WRONG DATA");
        }
        if !environment.finished {
            caveats.push(format!("This run is incomplete: {}", extent.incomplete));
            tags.push("incomplete run");
        }
        caveats.extend(device_caveat(device).map(String::from));
        tags.extend(device_tag(device));
        if !environment.settings.is_empty() {
            caveats
                .push(format!("This is one side of an `ab` pair, measured with {}.", environment.settings.join(" ")));
        }
        caveats.extend(environment.warnings.iter().map(|warning| format!("Warning: {warning}")));
        let date = environment.started.strftime("%Y-%m-%d %H:%M UTC").to_string();
        let details = [environment.label.clone(), Some(date), Some(extent.size)];
        Self {
            device: printable(device.name.trim()),
            driver: printable(&device.driver_name()),
            details: printable(&details.iter().flatten().join(" · ")),
            caveats: caveats.iter().map(|caveat| printable(caveat)).collect(),
            tags,
            setup: setup(environment, name),
        }
    }

    /// The tags come first, so that a long name cannot push them off a plot.
    pub fn subtitle(&self) -> String {
        self.tags.iter().copied().chain([self.device.as_str(), &format!("driver {}", self.driver)]).join(" · ")
    }
}

impl fmt::Display for About {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} · driver {} · {}", self.device, self.driver, self.details)?;
        self.caveats.iter().try_for_each(|caveat| write!(f, "\n{caveat}"))
    }
}

/// What every page must say of a device's figures.
pub fn device_caveat(device: &Device) -> Option<&'static str> {
    let caveat = "This is a CPU device, not a GPU: its figures and advice say nothing about any GPU.";
    (device.kind == DeviceKind::Cpu).then_some(caveat)
}

/// The same for a plot.
pub fn device_tag(device: &Device) -> Option<&'static str> {
    device_caveat(device).map(|_| "CPU device")
}

fn setup(environment: &Environment, name: &str) -> Vec<(String, String)> {
    let setup = &environment.setup;
    let device = &setup.device;
    let sharing = if device.unified_memory { "shared with the host" } else { "its own" };
    let more = [
        ("device type", Some(device.kind.to_string())),
        ("device memory", Some(format!("{}, {sharing}", device.global_memory))),
        ("platform version", Some(device.platform_version.clone())),
        ("device version", Some(device.device_version.clone())),
        ("driver version", Some(device.driver_version.clone())),
        ("driver library", device.library_id.clone()),
        ("import extensions", Some(device.import_extensions.join(", "))),
        ("host memory", setup.machine.memory.map(|memory| memory.to_string())),
        ("board name", environment.board.clone()),
        ("label", environment.label.clone()),
        ("run", Some(name.into())),
        ("seed", Some(environment.seed.to_string())),
        ("measured by", Some(format!("{}, method revision {}", environment.tool_version, environment.method_revision))),
    ];
    let facts = setup.facts(setup).into_iter().chain(more.map(|(name, value)| (name.into(), value)));
    facts.filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?))).collect()
}
