//! What changed between two set-ups, in words.

use itertools::Itertools;

use super::{Clock, Setup};

/// A setting's name, and its value where it is known.
type Fact = (String, Option<String>);

impl Setup {
    /// One `what: old -> new` for each setting that differs. Temperatures and momentary clocks are no settings.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let sides = [self.facts(new), new.facts(self)];
        let names = sides.iter().flatten().map(|(name, _)| name).unique();
        names
            .filter_map(|name| {
                let [old, new] = sides.each_ref().map(|facts| {
                    facts.iter().find(|fact| fact.0 == *name).and_then(|fact| fact.1.as_deref()).unwrap_or("unknown")
                });
                (old != new).then_some((name, old, new))
            })
            // A server has a clock for each core, and the first stands for all that changed alike.
            .unique_by(|&(name, old, new)| (name.split(" (").next(), old, new))
            .map(|(name, old, new)| format!("{name}: {old} -> {new}"))
            .collect()
    }

    pub fn facts(&self, other: &Self) -> Vec<Fact> {
        let Self { device, machine, tuning } = self;
        // Two builds of one release differ only in their full strings.
        let driver = if device.driver_name() == other.device.driver_name() {
            let strings = device.driver_identity().into_iter().zip(other.device.driver_identity());
            let build = strings.rev().find(|(ours, theirs)| ours != theirs);
            ("driver build", build.map(|(ours, _)| ours.to_owned()))
        } else {
            ("driver", Some(device.driver_name()))
        };
        let settings = [
            ("device", Some(device.name.clone())),
            ("platform", Some(device.platform.clone())),
            driver,
            ("compute units", Some(device.compute_units.to_string())),
            ("board", machine.board_model.clone()),
            ("CPU", machine.cpu_model.clone()),
            ("architecture", machine.architecture.clone()),
            ("kernel", machine.kernel.clone()),
            ("GPU kernel module", machine.gpu_module.clone()),
            ("huge pages", machine.huge_pages.clone()),
            ("cores in use", machine.cpus.clone()),
            ("copying threads", Some(tuning.threads.to_string())),
        ];
        let settings = settings.into_iter().map(|(name, value)| (name.to_owned(), value));
        settings.chain(machine.clocks.iter().flat_map(clock_facts)).collect()
    }
}

fn clock_facts(clock: &Clock) -> [Fact; 3] {
    let fact = |what: &str, value| (format!("{} {what} ({})", clock.kind, clock.name), value);
    [
        fact("governor", clock.governor.clone()),
        fact("lowest clock", clock.min.map(|clock| clock.to_string())),
        fact("highest clock", clock.max.map(|clock| clock.to_string())),
    ]
}
