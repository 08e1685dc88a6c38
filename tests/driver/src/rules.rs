//! The language in which a test says how the driver behaves.

use std::ffi::CStr;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Effect {
    // What the device is.
    Strict,
    MapsCopy,
    MapsAllocate,
    HostPtrCopies,
    DeviceFile,
    Background,
    Identity,
    Import,
    Android,
    Without,
    Memory,
    Capacity,
    AllocateLate,
    WorkItems,
    Banner,
    EmptyPlatform,
    // What happens to a call.
    Error,
    Crash,
    Abort,
    Hang,
    Delay,
    Busy,
    Slow,
    Gbps,
    Lasts,
    Burn,
    Spin,
    Uncached,
    Log,
    // What happens to its data.
    Lose,
    DropLastByte,
    Corrupt,
    StaleLine,
    RefuseZeroPages,
    // What it gets wrong.
    ZeroTimes,
    ReversedTimes,
    WrongDeviceCount,
    WrongDeviceList,
    NoCallback,
    CountFrom,
    StuckCount,
    WrongQueueProperties,
    WrongRowPitch,
    Leak,
}

pub struct Rule {
    pub effect: Effect,
    value: String,
    places: Vec<String>,
    sizes: RangeInclusive<usize>,
    calls: RangeInclusive<u64>,
    every: u64,
    chance: f64,
    once: Option<PathBuf>,
    /// How many calls have matched, and the dice.
    state: Mutex<(u64, fastrand::Rng)>,
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let beside = fs::read_to_string(own_path() + ".rules").unwrap_or_default();
    let text = beside + ";" + &std::env::var("TEST_DRIVER").unwrap_or_default();
    let rules = text.split([';', '\n']).map(str::trim).filter(|rule| !rule.is_empty());
    rules.flat_map(expand).map(Rule::parse).collect()
});

/// The rules that a board's name stands for. The rates are from a published run of clpeak on a Mali-G610.
fn expand(rule: &str) -> Vec<&str> {
    let rk3588 = [
        "identity=g13p0",
        "host-ptr-copies",
        "gbps=61.25 in=clEnqueueMapBuffer",
        "gbps=10.09 in=clEnqueueReadBuffer,map-read+use-host-ptr,map-write+use-host-ptr",
        "gbps=8.57 in=clEnqueueWriteBuffer,unmap-write+use-host-ptr,unmap-invalidate+use-host-ptr",
    ];
    let copying = ["maps-copy", "gbps=10.09 in=map-read,map-write", "gbps=8.57 in=unmap-write,unmap-invalidate"];
    match rule {
        "rk3588" => rk3588.into(),
        "rk3588=copying" => [&rk3588[..], &copying].concat(),
        _ => vec![rule],
    }
}

/// What `without` can take from a device.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    Svm,
    Images,
    Profiling,
    ImportHost,
    ImportDmaBuf,
}

pub fn lacks(feature: Feature) -> bool {
    let lists = RULES.iter().filter(|rule| rule.effect == Effect::Without);
    lists.flat_map(|rule| rule.value.split(',')).any(|name| parse::<Feature>(name) == feature)
}

/// The rule for an effect that describes the whole device.
pub fn setting(effect: Effect) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.effect == effect)
}

pub fn strict() -> bool {
    setting(Effect::Strict).is_some()
}

/// Whether the host sees copies of the device's memory. Data can only be lost between copies.
pub fn separate_memory() -> bool {
    use Effect::*;
    [Strict, MapsCopy, MapsAllocate, Lose, DropLastByte, Corrupt, StaleLine, WrongRowPitch]
        .into_iter()
        .any(|effect| setting(effect).is_some())
}

impl Rule {
    fn parse(text: &str) -> Self {
        let mut words = text.split_whitespace().map(|word| word.split_once('=').unwrap_or((word, "")));
        let (effect, value) = words.next().expect("empty rules are filtered out");
        let mut rule = Self {
            effect: parse(effect),
            value: value.into(),
            places: Vec::new(),
            sizes: 0..=usize::MAX,
            calls: 1..=u64::MAX,
            every: 1,
            chance: 1.0,
            once: None,
            state: Mutex::new((0, fastrand::Rng::with_seed(0))),
        };
        for (limit, value) in words {
            match limit {
                "in" => rule.places = value.split(',').map(String::from).collect(),
                "min" => rule.sizes = parse(value)..=*rule.sizes.end(),
                "max" => rule.sizes = *rule.sizes.start()..=parse(value),
                "nth" => rule.calls = parse(value)..=parse(value),
                "from" => rule.calls = parse(value)..=u64::MAX,
                "every" => rule.every = parse(value),
                "chance" => rule.chance = parse(value),
                "seed" => rule.state.get_mut().unwrap().1.seed(parse(value)),
                "once" => rule.once = Some(value.into()),
                _ => panic!("test driver: unknown limit `{limit}`"),
            }
        }
        rule
    }

    pub fn value<T: FromStr>(&self) -> T {
        parse(&self.value)
    }

    pub fn seconds(&self) -> Duration {
        Duration::from_secs_f64(self.value())
    }

    pub fn names_places(&self) -> bool {
        !self.places.is_empty()
    }

    /// Counts a call that goes by `name` and by each of `details`, and says whether the rule applies to it.
    pub fn fires(&self, name: &str, details: &[&str], size: usize) -> bool {
        let here = |place: &String| place.split('+').all(|part| part == name || details.contains(&part));
        if !(self.places.is_empty() || self.places.iter().any(here)) || !self.sizes.contains(&size) {
            return false;
        }
        let (count, dice) = &mut *self.state.lock().unwrap();
        *count += 1;
        let first_time = |mark| fs::File::create_new(mark).is_ok();
        self.calls.contains(count)
            && count.is_multiple_of(self.every)
            && dice.f64() < self.chance
            && self.once.as_ref().is_none_or(first_time)
    }
}

fn parse<T: FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("test driver: cannot understand `{word}`"))
}

fn own_path() -> String {
    // SAFETY: the address lies in this library, so `dladdr` fills in its file name.
    unsafe {
        let mut info = std::mem::zeroed();
        libc::dladdr(own_path as *const _, &mut info);
        CStr::from_ptr(info.dli_fname).to_string_lossy().into()
    }
}
