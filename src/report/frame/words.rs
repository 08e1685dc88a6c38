//! What a frame run says, in the terminal and on its page.

use itertools::Itertools;

use crate::{
    analysis::frame::{Answer, Figures},
    case::{
        Flag, Problem,
        frame::{Design, Direction, Place, Workload},
    },
    report::words::{count, flag_constant, times, usage},
    units::{Seconds, three_digits},
};

pub const HEADER: [&str; 9] = ["upload", "download", "buffers", "p50", "p99", "worst", "late", "CPU", "most fps"];

/// Another set of buffers that raises the highest rate by less gains nothing that would repeat.
const CLEAR_GAIN: f64 = 1.1;
/// A smaller share of plain read/write's time is no saving and no cost.
const NEGLIGIBLE: f64 = 0.02;

/// `3.0 MiB up, 4.7 MiB down, 30 fps, kernel 4 ms`
pub fn workload(workload: &Workload) -> String {
    let moved = |direction, word| {
        let place = match workload.place(direction) {
            Place::Array => "",
            Place::InPlace => " in place",
            Place::DmaBuf => " (dma-buf)",
        };
        let sizes = workload.sizes(direction);
        (!sizes.is_empty()).then(|| format!("{} {word}{place}", sizes.iter().join(" + ")))
    };
    let milliseconds = |name, time: Seconds| (time.0 > 0.0).then(|| format!("{name} {} ms", (time.0 * 1e3) as f32));
    let parts = [
        moved(Direction::Upload, "up"),
        moved(Direction::Download, "down"),
        Some(format!("{} fps", workload.fps)),
        milliseconds("kernel", workload.kernel),
        milliseconds("host", workload.host),
        milliseconds("budget", workload.budget).filter(|_| workload.budget != workload.period()),
    ];
    parts.into_iter().flatten().join(", ")
}

/// Under [`HEADER`].
pub fn row(figures: &Figures) -> [String; 9] {
    let or_dash = |cell: Option<String>| cell.unwrap_or("-".into());
    [
        or_dash(figures.design.upload.map(|way| way.to_string())),
        or_dash(figures.design.download.map(|way| way.to_string())),
        figures.design.buffers.to_string(),
        figures.p50.to_string(),
        or_dash(figures.p99.map(|p99| p99.to_string())),
        figures.worst.to_string(),
        format!("{}/{}", figures.late, figures.frames()),
        figures.cpu.to_string(),
        or_dash(figures.most_fps.map(three_digits)),
    ]
}

/// `map/none up, read-write/none down, 2 buffers`
pub fn name(design: Design) -> String {
    let parts = [
        design.upload.map(|way| format!("{way} up")),
        design.download.map(|way| format!("{way} down")),
        (design.buffers > 1).then(|| count(design.buffers, "buffer")),
    ];
    parts.into_iter().flatten().join(", ")
}

pub fn problem((design, problem): (Design, &Problem)) -> String {
    format!("{}: {problem}", name(design))
}

/// What else explains the table.
pub fn notes(answer: &Answer) -> Vec<String> {
    let Some(best) = answer.designs.first() else { return Vec::new() };
    let workload = answer.workload;
    let few = answer.designs.iter().any(|figures| figures.p99.is_none());
    let few = few.then(|| "A p99 needs 100 frames of a design: raise --seconds.".into());
    let late = (best.holds_rate && best.p50 > workload.budget).then(|| {
        format!(
            "Most frames miss the budget of {}, though the rate holds{}.",
            workload.budget,
            time_taken(answer, best)
        )
    });
    [few, late, hot_loop(answer, best)].into_iter().flatten().collect()
}

fn hot_loop(answer: &Answer, best: &Figures) -> Option<String> {
    let hot = answer.faster_hot_loop(best)?;
    let clocks = answer.low_clocks(best.design);
    let mut clocks = clocks.iter().map(|low| format!("{} at {} against {}", low.kind, low.paced, low.flat_out));
    let cause = match clocks.join(", ") {
        none if none.is_empty() => none,
        clocks => format!(" A low clock is the likely cause: {clocks}."),
    };
    Some(format!("Paced, a frame takes {} as long as in a hot loop ({hot}).{cause}", times(best.p50.0 / hot.0)))
}

/// The one sentence that a run ends with.
pub fn conclusion(answer: &Answer) -> String {
    let Some(best) = answer.designs.first() else {
        return match answer.findings().is_empty() {
            true => "No advice: the run has no paced frames.".into(),
            false => "No advice: no design got through its paced frames.".into(),
        };
    };
    let (fps, design) = (answer.workload.fps, calls(answer.workload, best.design));
    if !best.holds_rate {
        let reached = best.most_fps.map_or(String::new(), |most| format!(" {} fps", three_digits(most)));
        let nearest = if reached.is_empty() { "comes nearest" } else { "reaches" };
        return format!(
            "No design holds {fps} fps: the best ({design}) {nearest}{reached}{}.",
            time_taken(answer, best)
        );
    }
    let reasons = [against_plain(answer, best), second_buffer(answer, best)].into_iter().flatten().join("; ");
    format!("Use {design}{}{reasons}.", if reasons.is_empty() { "" } else { ": " })
}

/// `clEnqueueWriteBuffer to upload, clEnqueueMapBuffer to download, and one set of buffers`
fn calls(workload: &Workload, design: Design) -> String {
    let ways = Direction::BOTH.map(|direction| {
        let way = design.way(direction)?;
        let flag = if way.flag == Flag::None { String::new() } else { format!(" ({})", flag_constant(way.flag)) };
        Some(format!("{}{flag} to {direction}", usage(way.series(direction, workload.place(direction)))))
    });
    let buffers = ["one set", "two sets", "three sets"][design.buffers - 1];
    format!("{}, and {buffers} of buffers", ways.into_iter().flatten().join(", "))
}

fn against_plain(answer: &Answer, best: &Figures) -> Option<String> {
    let plain = answer.plain()?;
    if plain.design == best.design {
        return Some("nothing clearly beats plain read/write".into());
    }
    if !plain.holds_rate {
        let most = plain.most_fps.map_or(String::new(), |most| format!(" (at most {} fps)", three_digits(most)));
        return Some(format!("plain read/write does not hold the rate{most}"));
    }
    let changes = [(plain.p50, best.p50, ""), (plain.cpu, best.cpu, " of CPU")];
    let amounts = |sign: f64| {
        let amounts = changes.iter().map(|&(plain, best, of)| ((plain - best) * sign, plain, of));
        let clear = amounts.filter(|&(amount, plain, _)| amount > plain * NEGLIGIBLE);
        clear.map(|(amount, _, of)| format!("{amount}{of}")).join(" and ")
    };
    let changes =
        [("saves", amounts(1.0)), ("costs", amounts(-1.0))].into_iter().filter(|(_, amounts)| !amounts.is_empty());
    let changes = changes.map(|(verb, amounts)| format!("{verb} {amounts} a frame")).join(" but ");
    let late =
        (plain.late > best.late).then(|| format!("has {} in place of {}", count(best.late, "late frame"), plain.late));
    let all = [Some(changes).filter(|changes| !changes.is_empty()), late].into_iter().flatten().join(", and ");
    (!all.is_empty()).then(|| format!("against plain read/write it {all}"))
}

fn second_buffer(answer: &Answer, best: &Figures) -> Option<String> {
    let one = answer.most_fps(best.design.with_buffers(1))?;
    if best.design.buffers > 1 {
        return Some(format!("a second set pays, as one reaches only {} fps", three_digits(one)));
    }
    let two = answer.most_fps(best.design.with_buffers(2))?;
    let above =
        if two > CLEAR_GAIN * one { format!(", and reaches {}", three_digits(two)) } else { ", or above".into() };
    Some(format!("a second set gains nothing below {} fps{above}", three_digits(one)))
}

/// `; the kernel takes 40.1 ms a frame, the upload 2.10 ms, the download 1.90 ms`
fn time_taken(answer: &Answer, figures: &Figures) -> String {
    let Some(parts) = answer.parts(figures.design) else { return String::new() };
    let parts =
        [("upload", parts.upload), ("kernel", parts.kernel), ("download", parts.download), ("host's work", parts.host)];
    let whole: Seconds = parts.iter().map(|&(_, time)| time).sum();
    let parts =
        parts.into_iter().filter(|&(_, time)| time > whole * NEGLIGIBLE).sorted_by(|a, b| b.1.0.total_cmp(&a.1.0));
    let parts = parts.enumerate().map(|(rank, (part, time))| match rank {
        0 => format!("; the {part} takes {time} a frame"),
        _ => format!(", the {part} {time}"),
    });
    parts.collect()
}

/// `GPU 300 MHz`, for each clock that the machine shows.
pub fn clocks(answer: &Answer, design: Design) -> Vec<String> {
    answer.paced_clocks(design).into_iter().map(|(kind, clock)| format!("{kind} {clock}")).collect()
}
