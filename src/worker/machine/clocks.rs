//! The clocks of the cores, the GPU and the memory.

use itertools::Itertools;

use super::{affinity, sysfs::Node};
use crate::{
    setup::{Clock, ClockKind, Megahertz, TimeAt},
    units::Seconds,
};

/// What vendors call these devices and their drivers. The rest (NPUs, video codecs) do not move our data.
const GPU_NAMES: [&str; 6] = ["gpu", "mali", "kgsl-3d", "g3d", "panfrost", "panthor"];
const MEMORY_NAMES: [&str; 8] = ["dmc", "ddr", "dram", "mif", "memory-controller", "dvfsrc", "mbus", "actmon"];

/// The units of `time_in_state`. cpufreq counts in `USER_HZ`, which is 100 on Arm and x86.
const CPUFREQ_TICK: Seconds = Seconds(0.01);
const MILLISECOND: Seconds = Seconds(0.001);

/// Tells which clocks a stretch of time really had. The kernel does the counting, so nothing runs in between.
#[derive(Default)]
pub struct ClockMeter {
    /// With times since boot.
    last: Vec<Clock>,
}

impl ClockMeter {
    pub fn start() -> Self {
        Self { last: read(&Node::root()) }
    }

    /// The clocks as they are now, each with its time at each step since the last reading, if there was one.
    pub fn lap(&mut self) -> Vec<Clock> {
        let before = std::mem::replace(self, Self::start()).last;
        let lap = |now: &Clock| {
            let before = before.iter().find(|before| before.name == now.name);
            let time_at = before.and_then(|before| gained(&before.time_at, &now.time_at));
            Clock { time_at: time_at.unwrap_or_default(), ..now.clone() }
        };
        self.last.iter().map(lap).collect()
    }
}

/// `None` if the counts were cleared, or could not be read before.
fn gained(before: &TimeAt, now: &TimeAt) -> Option<TimeAt> {
    let gains: Vec<_> =
        now.iter().map(|(&step, &now)| Some((step, now - *before.get(&step)?))).collect::<Option<_>>()?;
    let only_rose = gains.iter().all(|(_, gain)| gain.0 >= 0.0);
    only_rose.then(|| gains.into_iter().filter(|(_, gain)| gain.0 > 0.0).collect())
}

fn read(root: &Node) -> Vec<Clock> {
    let mut clocks = cpu_clocks(root);
    clocks.extend(devfreq_clocks(root));
    if !clocks.iter().any(|clock| clock.kind == ClockKind::Gpu) {
        clocks.extend(pixel_gpu_clock(root));
    }
    clocks.sort_by_key(|clock| clock.kind);
    clocks
}

/// Those of the cores that this process may use.
fn cpu_clocks(root: &Node) -> Vec<Clock> {
    let cores = affinity::allowed();
    let policies = root.at("sys/devices/system/cpu/cpufreq").children("policy").into_iter().filter(|policy| {
        let related = policy.at("related_cpus").text().and_then(|list| affinity::parse(&list));
        related.is_none_or(|related| !related.is_disjoint(&cores))
    });
    let clock = |policy: Node| Clock {
        kind: ClockKind::Cpu,
        name: policy.name(),
        governor: policy.at("scaling_governor").text(),
        min: frequency(&policy.at("scaling_min_freq")),
        max: frequency(&policy.at("scaling_max_freq")),
        current: frequency(&policy.at("scaling_cur_freq")),
        time_at: time_in_state(&policy.at("stats/time_in_state"), CPUFREQ_TICK),
    };
    policies.map(clock).collect()
}

fn devfreq_clocks(root: &Node) -> Vec<Clock> {
    let of_mali = mali_devices(root).into_iter().flat_map(|device| device.at("devfreq").children(""));
    let all = root.at("sys/class/devfreq").children("").into_iter();
    let folders = (of_mali.map(|folder| (ClockKind::Gpu, folder)))
        .chain(all.filter_map(|folder| Some((kind_by_name(&folder)?, folder))))
        .unique_by(|(_, folder)| folder.name());
    let clocks = folders.map(|(kind, folder)| {
        let listed = folder.at("available_frequencies").text().unwrap_or_default();
        let steps = || listed.split_whitespace().filter_map(megahertz);
        Clock {
            kind,
            name: folder.name(),
            governor: folder.at("governor").text(),
            // Older kernels give a limit that nobody has set as 0.
            min: frequency(&folder.at("min_freq")).or_else(|| steps().min()),
            max: frequency(&folder.at("max_freq")).or_else(|| steps().max()),
            current: frequency(&folder.at("cur_freq")),
            time_at: trans_stat(&folder.at("trans_stat").text().unwrap_or_default()),
        }
    });
    // Qualcomm lists its bandwidth votes here too, which have no frequency.
    clocks.filter(|clock| clock.max.or(clock.current).is_some()).collect()
}

/// The devices of Arm's kernel driver, whatever the firmware calls them.
fn mali_devices(root: &Node) -> Vec<Node> {
    root.at("sys/class/misc").children("mali").iter().map(|misc| misc.at("device")).collect()
}

/// Goes by the names of the folder, of its device, of the device's driver, and in the device tree.
fn kind_by_name(folder: &Node) -> Option<ClockKind> {
    let device = folder.at("device");
    let links = [folder, &device, &device.at("driver")].map(|link| link.resolved().name());
    let names = links.into_iter().chain(device.at("of_node/compatible").text()).join(" ").to_lowercase();
    let is = |words: &[&str]| words.iter().any(|word| names.contains(word));
    if is(&GPU_NAMES) { Some(ClockKind::Gpu) } else { is(&MEMORY_NAMES).then_some(ClockKind::Memory) }
}

/// Google's build of Arm's driver scales the GPU itself, with its files in the device's folder. Its governors are not
/// Linux's, and none of them holds the clock, so they are left out.
fn pixel_gpu_clock(root: &Node) -> Option<Clock> {
    let named = root.at("sys/devices/platform").children("").into_iter().filter(|node| node.name().ends_with(".mali"));
    mali_devices(root).into_iter().chain(named).find_map(|device| {
        let limit = |name: &str| frequency(&device.at(&format!("scaling_{name}"))).or(frequency(&device.at(name)));
        Some(Clock {
            kind: ClockKind::Gpu,
            name: device.resolved().name(),
            governor: None,
            min: limit("min_freq"),
            max: limit("max_freq"),
            current: Some(frequency(&device.at("cur_freq"))?),
            time_at: time_in_state(&device.at("time_in_state"), MILLISECOND),
        })
    })
}

fn frequency(file: &Node) -> Option<Megahertz> {
    megahertz(&file.text()?)
}

/// cpufreq counts in kHz. devfreq should count in Hz, but Samsung's drivers use kHz there too. These clocks lie between
/// 50 MHz and 10 GHz, so the size of a number tells its unit.
fn megahertz(number: &str) -> Option<Megahertz> {
    let count: u64 = number.parse().ok()?;
    let per_megahertz = match count {
        10_000_000.. => 1e6,
        50_000.. => 1e3,
        _ => return None,
    };
    Some(Megahertz((count as f64 / per_megahertz).round() as u32))
}

/// A line for each step: its frequency, and its time.
fn time_in_state(file: &Node, unit: Seconds) -> TimeAt {
    let text = file.text().unwrap_or_default();
    add_up(text.lines().filter_map(|line| line.split_whitespace().collect_tuple()), unit)
}

/// A line for each step: a star if it is the current one, its frequency, a colon, counts of transitions, and its time.
fn trans_stat(text: &str) -> TimeAt {
    let rows = text.lines().filter_map(|line| {
        let (step, columns) = line.split_once(':')?;
        // The last column is ten characters wide, and after twelve days it touches the one before.
        let last_column = columns.get(columns.len().saturating_sub(10)..)?;
        Some((step.trim_matches([' ', '*']), last_column.split_whitespace().last()?))
    });
    add_up(rows, MILLISECOND)
}

fn add_up<'a>(rows: impl Iterator<Item = (&'a str, &'a str)>, unit: Seconds) -> TimeAt {
    let times = rows.filter_map(|(step, count)| Some((megahertz(step)?, unit * count.parse::<u64>().ok()? as f64)));
    times.into_grouping_map().sum().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(rows: &[(u32, f64)]) -> TimeAt {
        rows.iter().map(|&(step, time)| (Megahertz(step), Seconds(time))).collect()
    }

    #[test]
    fn trans_stat_is_read_though_its_columns_run_together() {
        let text = "From  :   To
           :1000000000 300000000   time(ms)
 1000000000:         0        12      2500
* 300000000:        12         01234567000
Total transition : 24";
        assert_eq!(trans_stat(text), times(&[(1000, 2.5), (300, 1_234_567.0)]));
        assert_eq!(trans_stat("Not Supported."), times(&[]));
    }

    #[test]
    fn counts_that_were_cleared_or_unreadable_give_no_times() {
        let before = times(&[(300, 5.0), (1000, 1.0)]);
        assert_eq!(gained(&before, &times(&[(300, 5.0), (1000, 3.0)])), Some(times(&[(1000, 2.0)])));
        assert_eq!(gained(&before, &times(&[(300, 0.5), (1000, 3.0)])), None);
        assert_eq!(gained(&times(&[]), &before), None);
    }
}
