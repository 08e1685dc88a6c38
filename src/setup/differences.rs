//! What changed between two set-ups, in words.

use itertools::Itertools;

use super::{Clock, Device, Machine, Megahertz, Setup};

/// A name, and its value where it is known.
type Fact = (String, Option<String>);

/// A governor never repeats itself exactly, so two readings of a clock differ only beyond this ratio.
const CLOCK_TOLERANCE: f64 = 1.1;

impl Setup {
    /// One `what: old -> new` for each setting that differs, and for each clock that ran at another speed.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let clocks = self.machine.clocks.iter().filter_map(|old| Some((old, new.machine.clock(&old.name)?)));
        let readings = clocks.flat_map(|(old, new)| reading_facts(old).into_iter().zip(reading_facts(new)));
        let changed_readings = readings.filter_map(|((name, old), (_, new))| {
            let (old, new) = old.zip(new)?;
            let differs = f64::from(old.max(new).0) > CLOCK_TOLERANCE * f64::from(old.min(new).0);
            differs.then(|| Change { name, old: old.to_string(), new: new.to_string() })
        });
        // A server has a clock for each core, and the first that differs stands for all.
        let changed_readings = changed_readings.unique_by(|change| change.topic().to_owned());
        self.changed_settings(new).into_iter().chain(changed_readings.map(|change| change.to_string())).collect()
    }

    /// The part of [`Self::differences`] that is known before anything is measured.
    pub fn changed_settings(&self, new: &Self) -> Vec<String> {
        let (old_facts, new_facts) = (self.settings(new), new.settings(self));
        let names = old_facts.iter().chain(&new_facts).map(|(name, _)| name).unique();
        let changes = names.filter_map(|name| {
            let value = |facts: &[Fact], ours: &Self, theirs: &Self| {
                let known = facts.iter().find(|fact| fact.0 == *name).and_then(|fact| fact.1.clone());
                // An earlier release looked for less, so what it lacks need not have been missing.
                let not_looked_for = ours.machine.is_from_first_release() && !theirs.machine.is_from_first_release();
                known.or_else(|| (!not_looked_for).then(|| "unknown".into()))
            };
            let (old, new) = (value(&old_facts, self, new)?, value(&new_facts, new, self)?);
            (old != new).then(|| Change { name: name.clone(), old, new })
        });
        // The first core's clock stands for all that changed alike.
        let changes = changes.unique_by(|change| (change.topic().to_owned(), change.old.clone(), change.new.clone()));
        changes.map(|change| change.to_string()).collect()
    }

    /// The DMA heap that this set-up could import from, if `new` has none that it can use.
    pub fn lost_dma_heap(&self, new: &Self) -> Option<&str> {
        let (old_heaps, new_heaps) = (self.machine.dma_heaps.as_ref()?, new.machine.dma_heaps.as_ref()?);
        old_heaps.in_use.as_deref().filter(|_| self.device.imports_dma_buf && new_heaps.in_use.is_none())
    }

    /// Settings and readings, in the words that set them apart from those of `other`.
    pub fn facts(&self, other: &Self) -> Vec<Fact> {
        let readings = self.machine.clocks.iter().flat_map(reading_facts);
        let readings = readings.map(|(name, clock)| (name, clock.map(|clock| clock.to_string())));
        self.settings(other).into_iter().chain(readings).collect()
    }

    fn settings(&self, other: &Self) -> Vec<Fact> {
        let Self { device, machine, tuning } = self;
        let heaps = machine.dma_heaps.as_ref();
        let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
        let settings = [
            ("device", Some(device.name.clone())),
            ("platform", Some(device.platform.clone())),
            driver_fact(device, &other.device),
            ("compute units", Some(device.compute_units.to_string())),
            ("board", machine.board_model.clone()),
            ("CPU", machine.cpu_model.clone()),
            ("architecture", machine.architecture.clone()),
            ("kernel", machine.kernel.clone()),
            ("GPU kernel module", machine.gpu_module.clone()),
            ("huge pages", machine.huge_pages.clone()),
            ("DMA heaps", heaps.map(|heaps| or_none(heaps.present.join(", ")))),
            ("DMA heap in use", heaps.map(|heaps| or_none(heaps.in_use.clone().unwrap_or_default()))),
            ("cores in use", machine.cpus.clone()),
            ("copying threads", Some(tuning.threads.to_string())),
        ];
        let settings = settings.into_iter().map(|(name, value)| (name.to_owned(), value));
        let clocks = machine.clocks.iter().flat_map(clock_facts);
        settings.chain(variable_facts(machine, &other.machine)).chain(clocks).collect()
    }
}

#[derive(derive_more::Display)]
#[display("{name}: {old} -> {new}")]
struct Change {
    name: String,
    old: String,
    new: String,
}

impl Change {
    /// The name, without the clock that it is about.
    fn topic(&self) -> &str {
        self.name.split_once(" (").map_or(&self.name, |(topic, _)| topic)
    }
}

/// Two builds of one release differ in their full strings, or only in their library.
fn driver_fact(ours: &Device, theirs: &Device) -> (&'static str, Option<String>) {
    if ours.same_driver(theirs) {
        return ("driver build", None);
    }
    if ours.driver_name() != theirs.driver_name() {
        return ("driver", Some(ours.driver_name()));
    }
    let strings = ours.version_strings().into_iter().zip(theirs.version_strings());
    let differing = strings.rev().find(|(ours, theirs)| ours != theirs).map(|(ours, _)| ours.to_owned());
    ("driver build", differing.or_else(|| ours.library_id.clone()))
}

fn variable_facts(ours: &Machine, theirs: &Machine) -> Vec<Fact> {
    let Some(values) = &ours.variables else { return Vec::new() };
    let names = values.keys().chain(theirs.variables.iter().flat_map(|theirs| theirs.keys())).unique();
    names.map(|name| (name.clone(), Some(values.get(name).map_or("not set", String::as_str).into()))).collect()
}

fn clock_facts(clock: &Clock) -> [Fact; 3] {
    [
        (about(clock, "governor"), clock.governor.clone()),
        (about(clock, "lowest clock"), clock.min.map(|clock| clock.to_string())),
        (about(clock, "highest clock"), clock.max.map(|clock| clock.to_string())),
    ]
}

fn reading_facts(clock: &Clock) -> [(String, Option<Megahertz>); 2] {
    [(about(clock, "clock reached"), clock.current), (about(clock, "mean clock"), clock.mean())]
}

fn about(clock: &Clock, what: &str) -> String {
    format!("{} {what} ({})", clock.kind, clock.name)
}
