//! Clocks and heat during a run: warming up, and noticing throttling.

use super::Link;
use crate::{
    case::{Flag, Job, Method, Series, Variant},
    protocol::{self, Effort, Reply},
    setup::{Clock, Machine},
    store::Environment,
    text::remark,
    units::{Bytes, Seconds},
};

/// Together they load the CPU, the GPU and the memory.
const LOADS: [Series; 2] = [
    Series::new(Job::Upload, Method::ReadWrite, Flag::None, Variant::EndToEnd),
    Series::new(Job::OnDevice, Method::Kernel, Flag::None, Variant::Plain),
];
const LOAD_SIZE: Bytes = Bytes::mib(4);
/// Governors under devfreq look at the load every 50 to 100 ms.
const STEP: Effort = Effort { transfers: 1, fill: Seconds(0.1), check: false };
const MOST_STEPS: usize = 10;

/// Loads the open device until no on-demand clock rises any more, and returns the machine as it then is.
/// Where no clock is on demand, it only looks.
pub fn warm_up(link: &mut Link) -> Reply<Machine> {
    let mut machine: Machine = link.ask(&protocol::ReadMachine)?;
    if machine.clocks.iter().any(Clock::is_on_demand) {
        for _ in 0..MOST_STEPS {
            for series in LOADS {
                link.ask(&protocol::Time(series.at(LOAD_SIZE), STEP))?;
            }
            let before = std::mem::replace(&mut machine, link.ask(&protocol::ReadMachine)?);
            let rose = |(now, before): (&Clock, &Clock)| now.current > before.current && now.current < now.max;
            if !machine.clocks.iter().zip(&before.clocks).any(rose) {
                break;
            }
        }
    }
    // Only the time from here on belongs to cases.
    machine.clocks.iter_mut().for_each(|clock| clock.time_at.clear());
    Ok(machine)
}

/// Keeps the highest clocks and temperatures, adds up the times, and warns once of each thing that has slowed the machine.
pub fn record(environment: &mut Environment, now: &Machine) {
    let machine = &mut environment.setup.machine;
    let mut warnings: Vec<_> =
        now.throttled_by.iter().map(|device| format!("the machine was throttled for heat, by {device}")).collect();
    warnings.extend(now.pin_note());
    for now in &now.clocks {
        let Some(clock) = machine.clocks.iter_mut().find(|clock| clock.name == now.name) else { continue };
        clock.absorb(now);
        let name = format!("the {} clock ({})", clock.kind, clock.name);
        if let Some((first, _)) = clock.max.zip(now.max).filter(|(first, now)| now < first) {
            warnings.push(format!("{name} was throttled during the run, to below {first}"));
        }
        if now.governor != clock.governor {
            warnings.push(format!("the governor of {name} was changed during the run"));
        }
    }
    for (sensor, &now) in &now.temperatures {
        let highest = machine.temperatures.entry(sensor.clone()).or_insert(now);
        highest.0 = highest.0.max(now.0);
    }
    for warning in warnings {
        if !environment.warnings.contains(&warning) {
            remark(format!("warning: {warning}"));
            environment.warnings.push(warning);
        }
    }
}
