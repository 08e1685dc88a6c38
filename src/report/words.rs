//! Phrases that terminals, plots and pages share.

use itertools::Itertools;
use statrs::statistics::Statistics;

use crate::{
    analysis::advice::is_pinned,
    case::{Flag, Job, Method, Named, Series, Variant},
    units::{Bytes, Seconds},
};

/// `4 KiB`, `1-32 MiB` or `4 KiB-1 MiB`.
pub fn size_range(from: Bytes, to: Bytes) -> String {
    let (first, last) = (from.to_string(), to.to_string());
    match first.split_once(' ') {
        _ if from == to => first,
        Some((count, unit)) if last.ends_with(&format!(" {unit}")) => format!("{count}-{last}"),
        _ => format!("{first}-{last}"),
    }
}

/// `1.25x`, `3.1x` or `12x`.
pub fn times(factor: f64) -> String {
    let decimals = [1.995, 9.95].iter().filter(|&&limit| factor < limit).count();
    format!("{factor:.decimals$}x")
}

/// One factor for several that are alike, or that lie on both sides of 1; or else their range: `1.20-3.1x`.
pub fn times_range(factors: &[f64]) -> String {
    match factors.iter().copied().minmax().into_option() {
        Some((least, most)) if most > 1.4 * least && !(least..most).contains(&1.0) => {
            format!("{}-{}", times(least).trim_end_matches('x'), times(most))
        }
        Some(_) => times(factors.geometric_mean()),
        None => "-".into(),
    }
}

/// `0.014 ms`, `4.41 ms` or `33.3 ms`.
pub fn milliseconds(time: Seconds) -> String {
    let count = time.0 * 1e3;
    let decimals = 1 + [1.0, 10.0].iter().filter(|&&limit| count.abs() < limit).count();
    format!("{count:.decimals$} ms")
}

/// `1 round` or `10 rounds`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What tells a series from its rivals: `map/alloc-host-ptr`.
pub fn way(series: Series) -> String {
    let is_pinned_in_place = is_pinned(series) && series.variant.options().in_place;
    format!("{}/{}{}", series.method, series.flag, if is_pinned_in_place { " (pinned)" } else { "" })
}

/// A job and variant as a programmer meets them: `upload, own array`.
pub fn situation(job: Job, variant: Variant) -> String {
    match variant {
        Variant::EndToEnd => format!("{job}, own array"),
        Variant::InPlace => format!("{job}, in place"),
        _ => format!("{job}, {variant}"),
    }
}

/// The method, unless a pinned array is what sets the series apart.
pub fn method_name(series: Series) -> &'static str {
    if is_pinned(series) { "a pinned array" } else { series.method.name() }
}

/// The OpenCL calls that a method makes for a job.
pub fn calls(job: Job, method: Method) -> String {
    let [upload, download] = method.facts().calls;
    match job {
        Job::Upload => upload.into(),
        Job::Download => download.into(),
        _ => [upload, download].iter().dedup().join(" and "),
    }
}

/// The calls, and how they are used: `clEnqueueMapBuffer with threads`.
pub fn usage(series: Series) -> String {
    let is_fresh = series.variant.options().fresh;
    let how = match series.method {
        _ if is_pinned(series) => " with a pinned array",
        Method::Copy if series.job.is_one_way() => " and a map",
        Method::Create => " on each array",
        Method::MapParallel => " with threads",
        Method::Staged => " in pinned chunks, with threads",
        Method::SvmFine => ", CL_MEM_SVM_FINE_GRAIN_BUFFER",
        Method::ImportHost if is_fresh => " of each array",
        Method::ImportHost => " of host memory",
        Method::ImportDmaBuf if is_fresh => " of a dma-buf, each frame",
        Method::ImportDmaBuf => " of a dma-buf",
        Method::ImportHardwareBuffer if is_fresh => " of an AHardwareBuffer, each frame",
        Method::ImportHardwareBuffer => " of an AHardwareBuffer",
        Method::Kernel => " of a copy kernel",
        _ => "",
    };
    calls(series.job, series.method) + how
}

/// With the flag, where the method has a choice of them.
pub fn usage_with_flag(series: Series) -> String {
    let has_flags = matches!(series.method, Method::ReadWrite | Method::Map | Method::Copy) && !is_pinned(series);
    match has_flags || series.flag != Flag::None {
        true => format!("{}, {}", usage(series), flag_constant(series.flag)),
        false => usage(series),
    }
}

/// `CL_MEM_ALLOC_HOST_PTR`
pub fn flag_constant(flag: Flag) -> String {
    match flag {
        Flag::None => "no host-pointer flag".into(),
        _ => format!("CL_MEM_{}", flag.name().to_uppercase().replace('-', "_")),
    }
}

/// At most `most` of the items, evenly spaced, with both ends: the columns of a table that cannot show all.
pub fn spread_over<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let last = items.len().saturating_sub(1);
    (0..most).map(|step| (step * last).div_ceil(most - 1)).dedup().filter_map(|at| items.get(at).copied()).collect()
}

/// The title of a job and variant's curves, which says what the clock covers.
pub fn headline(job: Job, variant: Variant) -> String {
    let covers = match (job, variant) {
        (Job::MapCall, _) => "a bare map and unmap, next to memcpy",
        (Job::Host, _) => "memcpy between two arrays",
        (Job::RoundTrip, _) => "up, a kernel, and down",
        (_, Variant::Pinned) => "the array is pinned memory",
        (Job::Duplex, _) => "both ways at once",
        (Job::OnDevice, _) => "buffer to buffer",
        (Job::CrossDevice, _) => "device to device",
        (_, Variant::Plain) => "the hand-over alone",
        (_, Variant::EndToEnd) => "my data is in my own array",
        (_, Variant::InPlace) => "I can work in the buffer",
        (_, Variant::Fresh) => "a new buffer each time",
        _ => "against plain",
    };
    format!("{job}, {variant}: {covers}")
}
