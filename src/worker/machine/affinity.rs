//! Keeping the worker, and so the driver's threads, on chosen cores.

use std::{fs, io, sync::OnceLock};

use itertools::Itertools;
use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_setaffinity};

use super::{
    cpu::{self, Cores},
    sysfs::Node,
};
use crate::{case::ProblemKind, protocol::Reply};

static REFUSAL: OnceLock<String> = OnceLock::new();

/// Moves every thread to the cores in `list`, or to the big ones. Threads that start later inherit them.
pub fn pin(list: Option<&str>) -> Reply<()> {
    let before = allowed();
    let Some(list) = list else {
        let big = cpu::big_cores(&Node::root(), &before);
        // Android may take cores away at any time. Figures from all cores are better than none.
        if big != before
            && let Err(error) = confine(&big)
        {
            REFUSAL.get_or_init(|| error.to_string());
        }
        return Ok(());
    };
    let bad = |why: String| ProblemKind::Failed.because(format!("--cpus {list}: {why}"));
    let wanted = parse(list).ok_or_else(|| bad("give core numbers and ranges, such as 4-7 or 0,2".into()))?;
    // Linux drops the cores that it cannot give, and reports no error.
    if confine(&wanted).is_err() || allowed() != wanted {
        return Err(bad(format!("not all of these cores can be used; this process may run on {}", format(&before))));
    }
    Ok(())
}

/// The error, if [`pin`] could not move to the big cores.
pub fn refusal() -> Option<String> {
    REFUSAL.get().cloned()
}

pub fn allowed() -> Cores {
    let set = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect()
}

fn confine(cores: &Cores) -> io::Result<()> {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    let threads = fs::read_dir("/proc/self/task")?.flatten();
    for thread in threads.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        sched_setaffinity(Pid::from_raw(thread), &set)?;
    }
    Ok(())
}

/// Linux's list of cores: `0,2,4-7`, or with spaces as in `related_cpus`.
pub fn parse(list: &str) -> Option<Cores> {
    let mut cores = Cores::new();
    for part in list.split([',', ' ']).filter(|part| !part.is_empty()) {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
        cores.extend((first <= last && last < CpuSet::MAX_CPU).then_some(first..=last)?);
    }
    Some(cores).filter(|cores| !cores.is_empty())
}

pub fn format(cores: &Cores) -> String {
    let ranges = cores.iter().map(|&core| (core, core));
    let ranges = ranges.coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) });
    ranges.map(|(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") }).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_set_of_cores_survives_being_written_as_a_list() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let cores: Cores = (0..random.usize(1..20)).map(|_| random.usize(..24)).collect();
            assert_eq!(parse(&format(&cores)), Some(cores));
        }
        assert_eq!(format(&parse("4 5 6 7, 0").unwrap()), "0,4-7");
    }

    #[test]
    fn a_list_that_names_no_possible_cores_is_refused() {
        for list in ["", "7-4", "4-", "-1", "0-99999999999", "0x3"] {
            assert_eq!(parse(list), None, "{list}");
        }
    }
}
