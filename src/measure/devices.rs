//! Finding every device, and choosing one.
//!
//! Each driver is loaded in a worker of its own, so one that crashes or hangs hides no other.

use std::{collections::HashSet, thread};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;

use super::Launcher;
use crate::{
    case::Problem,
    protocol::{self, Address, Listing, Reply, Search, Settings},
    setup::{Device, DeviceKind},
    text::{printable, remark},
};

/// An ssh server starts to turn connections away when ten are logging in.
const PROBES_AT_ONCE: usize = 6;

/// A device, and how to reach it again.
#[derive(Clone, Debug)]
pub struct Target {
    /// Its workers load this device's driver and no other.
    pub launcher: Launcher,
    pub address: Address,
    pub device: Device,
}

/// Everything that was found, and everything that was tried and gave no device.
pub struct Survey {
    /// A device's place here is its number. One that cannot be described keeps its place.
    pub devices: Vec<Found>,
    /// Drivers and platforms that gave no device.
    pub passed_over: Vec<PassedOver>,
    search: Search,
}

pub struct Found {
    pub library: String,
    pub target: Reply<Target>,
}

pub struct PassedOver {
    pub place: String,
    pub reason: Reason,
}

#[derive(derive_more::Display)]
pub enum Reason {
    /// A library that was only a guess.
    Absent(String),
    #[display("empty, it lists no device")]
    Empty,
    Broken(String),
}

/// The device that `--device` names. Without one, it is the one of the name of `earlier`, which a new driver may have
/// changed; or else the first GPU, and failing that the first of any kind.
pub fn choose(launcher: &Launcher, wanted: Option<&str>, earlier: Option<&Device>) -> Result<Target> {
    let survey = Survey::take(launcher)?;
    if let Some(wanted) = wanted {
        return survey.named(wanted.trim()).cloned();
    }
    if let Some((_, same)) =
        earlier.and_then(|earlier| survey.working().find(|(_, now)| now.device.name == earlier.name))
    {
        return Ok(same.clone());
    }
    let (_, target) = survey.default_device()?;
    // The device that the user has in mind may be behind any of these.
    survey.faults().for_each(|fault| remark(format!("warning: {fault}")));
    if target.device.kind != DeviceKind::Gpu {
        survey.obstacles().iter().for_each(|obstacle| remark(format!("warning: {obstacle}")));
        remark(format!(
            "*** NO GPU FOUND: using the {} device {}. Its figures say nothing about a GPU. ***",
            target.device.kind,
            printable(&target.device.name)
        ));
    }
    Ok(target.clone())
}

impl Survey {
    pub fn take(launcher: &Launcher) -> Result<Self> {
        let search: Search = launcher.start_once()?.ask(&protocol::FindDrivers)?;
        let drivers = search.drivers.clone();
        let mut survey = Self { devices: Vec::new(), passed_over: Vec::new(), search };
        let mut seen = HashSet::new();
        for batch in drivers.chunks(PROBES_AT_ONCE) {
            let probes: Vec<_> = thread::scope(|scope| {
                let start = |driver: &String| {
                    let driver = Some(driver.clone());
                    scope.spawn(|| probe(launcher, driver))
                };
                batch.iter().map(start).collect_vec().into_iter().map(|thread| thread.join()).collect()
            });
            for probe in probes {
                let (launcher, listing) = probe.map_err(|_| anyhow!("probing a driver panicked"))??;
                // One library goes by several names.
                if listing.as_ref().map_or(true, |listing| seen.insert(listing.library.clone())) {
                    survey.add(&launcher, listing);
                }
            }
        }
        // A loader that was built for another prefix has a folder of its own.
        if seen.is_empty()
            && !survey.search.exclusive
            && let (launcher, listing @ Ok(_)) = probe(launcher, None)?
        {
            survey.add(&launcher, listing);
        }
        Ok(survey)
    }

    fn add(&mut self, launcher: &Launcher, listing: Reply<Listing>) {
        let Listing { library, platforms } = match listing {
            Ok(listing) => listing,
            Err(Problem { kind, note }) => {
                let reason = if kind.is_finding() { Reason::Broken(note) } else { Reason::Absent(note) };
                let place = launcher.settings.driver.clone().unwrap_or_default();
                return self.passed_over.push(PassedOver { place, reason });
            }
        };
        if platforms.is_empty() {
            self.passed_over.push(PassedOver { place: library.clone(), reason: Reason::Empty });
        }
        for (platform, listed) in platforms.into_iter().enumerate() {
            let place = format!("{} ({library})", listed.name);
            match listed.devices {
                Err(problem) => self.passed_over.push(PassedOver { place, reason: Reason::Broken(problem.note) }),
                Ok(devices) if devices.is_empty() => self.passed_over.push(PassedOver { place, reason: Reason::Empty }),
                Ok(devices) => self.devices.extend(devices.into_iter().enumerate().map(|(index, device)| {
                    let address = Address { platform, device: index };
                    let target = device.map(|device| Target { launcher: launcher.clone(), address, device });
                    Found { library: library.clone(), target }
                })),
            }
        }
    }

    /// None once a GPU works, as they are only guesses at why it does not.
    pub fn obstacles(&self) -> &[String] {
        if self.has_gpu() { &[] } else { &self.search.obstacles }
    }

    fn has_gpu(&self) -> bool {
        self.working().any(|(_, target)| target.device.kind == DeviceKind::Gpu)
    }

    fn working(&self) -> impl Iterator<Item = (usize, &Target)> {
        self.devices.iter().enumerate().filter_map(|(index, found)| Some((index, found.target.as_ref().ok()?)))
    }

    /// With its number. The error says what was tried and what to do.
    pub fn default_device(&self) -> Result<(usize, &Target)> {
        let first = self.working().min_by_key(|(_, target)| target.device.kind != DeviceKind::Gpu);
        first.ok_or_else(|| self.refusal("no OpenCL device was found"))
    }

    fn named(&self, wanted: &str) -> Result<&Target> {
        let missing = || self.refusal(&format!("no device matches --device {}", printable(wanted)));
        if let Ok(index) = wanted.parse::<usize>() {
            let target = self.devices.get(index).ok_or_else(missing)?.target.as_ref();
            return target.map_err(|problem| anyhow!("device {index} does not work: {}", problem.note));
        }
        let wanted = wanted.to_lowercase();
        if let "gpu" | "cpu" = wanted.as_str() {
            let first = self.working().find(|(_, target)| target.device.kind.to_string().to_lowercase() == wanted);
            return first.map(|(_, target)| target).ok_or_else(missing);
        }
        let matches = |text: &str| !wanted.is_empty() && text.to_lowercase().contains(&wanted);
        let by_name = |device: &Device| matches(&device.name) || device.gpu_model().is_some_and(|name| matches(&name));
        let found = self.working().filter(|(_, target)| by_name(&target.device)).collect_vec();
        // Of identical devices the first will do.
        let mut pairs = found.iter().map(|(_, target)| &target.device).tuple_windows();
        if !pairs.all(|(one, other)| one.name == other.name && one.same_driver(other)) {
            bail!("--device matches several devices; give a number:\n{}", found.into_iter().map(line).join("\n"));
        }
        found.first().map(|&(_, target)| target).ok_or_else(missing)
    }

    fn broken_devices(&self) -> impl Iterator<Item = String> {
        self.devices.iter().enumerate().filter_map(|(index, found)| {
            Some(printable(&format!("device {index} ({}): {}", found.library, found.target.as_ref().err()?.note)))
        })
    }

    fn faults(&self) -> impl Iterator<Item = String> {
        let broken = self.passed_over.iter().filter(|end| matches!(end.reason, Reason::Broken(_)));
        broken.map(PassedOver::to_string).chain(self.broken_devices())
    }

    fn refusal(&self, headline: &str) -> anyhow::Error {
        let mut lines = vec![headline.to_owned()];
        let mut section = |title: &str, items: Vec<String>| {
            lines.extend((!items.is_empty()).then(|| format!("{title}:\n{}", items.join("\n"))));
        };
        let item = |text: String| format!("  - {text}");
        section("There are", self.working().map(line).collect());
        let folders = self.search.folders.iter().map(|folder| format!("the .icd files in {}", printable(folder)));
        let passed_over = self.passed_over.iter().map(PassedOver::to_string);
        section("Tried", folders.chain(passed_over).chain(self.broken_devices()).map(item).collect());
        section("On this machine", self.obstacles().iter().cloned().map(item).collect());
        if !self.search.exclusive && !self.has_gpu() {
            section("What to do", self.search.remedies.iter().cloned().map(item).collect());
        }
        anyhow!(lines.join("\n"))
    }
}

impl std::fmt::Display for PassedOver {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let reason = self.reason.to_string();
        let text = if reason.starts_with(&self.place) { reason } else { format!("{}: {reason}", self.place) };
        f.write_str(&printable(&text))
    }
}

fn probe(launcher: &Launcher, driver: Option<String>) -> Result<(Launcher, Reply<Listing>)> {
    let launcher = Launcher { settings: Settings { driver, ..launcher.settings.clone() }, ..launcher.clone() };
    // A lost connection must not make another device the default.
    let listing = launcher.ask_new_worker(&protocol::ListDevices)?;
    Ok((launcher, listing))
}

fn line((index, Target { device, .. }): (usize, &Target)) -> String {
    printable(&format!("  {index}: {device}"))
}
