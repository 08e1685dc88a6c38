//! From the spells so far to the designs that deserve more of them.

use itertools::Itertools;

use crate::{
    case::frame::{Design, Direction, MOST_BUFFERS, Spell, Stage, Way, Workload, median},
    units::Seconds,
};

/// Ways that differ by less than this share of a frame's time are tied, and the simpler goes first.
const TIE: f64 = 0.03;
/// After two passes of weeding, only this many ways in each direction go on.
const WAYS_KEPT: usize = 6;
/// A design that is this much faster flat out than the rate needs no more buffers.
const ROOM_TO_SPARE: f64 = 1.15;
/// Another set of buffers must raise the highest rate by this factor.
const WORTH_A_BUFFER: f64 = 1.05;

/// Whether the design has failed, or one of its ways did on its own.
pub fn has_failed(spells: &[Spell], design: Design) -> bool {
    let alone = Direction::BOTH.map(|direction| Some(Design::one_way(direction, design.way(direction)?)));
    let concerns = |other: Design| other == design || alone.contains(&Some(other));
    spells.iter().any(|spell| spell.outcome.is_err() && concerns(spell.design))
}

/// A way's paced time, or its time in the trial if there was no time to weed.
fn time(spells: &[Spell], direction: Direction, way: Way, stage: Stage) -> Option<f64> {
    let spells = spells.iter().filter(|spell| spell.stage == stage && spell.design.way(direction) == Some(way));
    let frames = spells.flat_map(Spell::frames);
    median(frames.map(|frame| frame.parts.map_or(frame.latency, |parts| parts.of(direction)).0))
}

/// The ways that work, fastest first, each with its time. A way that was part of a failed design comes last.
fn fastest_ways(spells: &[Spell], workload: &Workload, direction: Direction) -> Vec<(Way, f64)> {
    let timed = |stage| {
        let ways = Way::candidates(workload, direction).into_iter();
        let working = ways.filter(|&way| !has_failed(spells, Design::one_way(direction, way)));
        working.filter_map(|way| Some((way, time(spells, direction, way, stage)?))).collect_vec()
    };
    let tried = timed(Stage::Trial);
    let weeded = Some(timed(Stage::Weeding)).filter(|weeded| weeded.len() * 2 > tried.len());
    let is_suspect =
        |way| spells.iter().any(|spell| spell.outcome.is_err() && spell.design.way(direction) == Some(way));
    let order = |a: &(Way, f64), b: &(Way, f64)| is_suspect(a.0).cmp(&is_suspect(b.0)).then(a.1.total_cmp(&b.1));
    weeded.unwrap_or(tried).into_iter().sorted_by(order).collect()
}

/// About how long a frame takes by the fastest ways.
pub fn frame_time(spells: &[Spell], workload: &Workload) -> Seconds {
    let fastest = |direction| fastest_ways(spells, workload, direction).first().map_or(0.0, |&(_, time)| time);
    workload.kernel + workload.host + Seconds(Direction::BOTH.map(fastest).iter().sum())
}

/// Designs for a pass of weeding, which together use every way that is still in the running.
pub fn pairs(spells: &[Spell], workload: &Workload, random: &mut fastrand::Rng) -> Vec<Design> {
    let is_late_pass = spells.iter().any(|spell| spell.stage == Stage::Weeding && spell.pass >= 2);
    let [uploads, downloads] = Direction::BOTH.map(|direction| {
        let mut ways = fastest_ways(spells, workload, direction).into_iter().map(|(way, _)| way).collect_vec();
        if is_late_pass {
            ways = ways
                .into_iter()
                .enumerate()
                .filter(|&(rank, way)| rank < WAYS_KEPT || way == Way::PLAIN)
                .map(|(_, way)| way)
                .collect();
        }
        random.shuffle(&mut ways);
        or_left_out(ways, workload, direction)
    });
    let count = uploads.len().max(downloads.len());
    let pairs = uploads.iter().cycle().zip(downloads.iter().cycle()).take(count);
    let designs = pairs.map(|(&upload, &download)| Design { upload, download, buffers: 1 });
    designs.filter(|&design| !has_failed(spells, design)).collect()
}

fn or_left_out(ways: Vec<Way>, workload: &Workload, direction: Direction) -> Vec<Option<Way>> {
    if workload.sizes(direction).is_empty() { vec![None] } else { ways.into_iter().map(Some).collect() }
}

/// The best way of each method, best first. Finalists then differ in their calls, and do not all share one's stalls.
fn best_ways(spells: &[Spell], workload: &Workload, direction: Direction) -> Vec<Way> {
    let tie = TIE * frame_time(spells, workload).0;
    let mut left = fastest_ways(spells, workload, direction);
    let mut best = Vec::new();
    while let Some(&(fastest, time)) = left.first() {
        let tied = left.iter().take_while(|(_, other)| (time..=time + tie).contains(other));
        let simplest = tied.map(|&(way, _)| way).min().unwrap_or(fastest);
        best.push(simplest);
        left.retain(|(way, _)| way.method != simplest.method);
    }
    best
}

/// The best upload with the best download, then each with the other's runners-up.
pub fn best_pairs(spells: &[Spell], workload: &Workload) -> Vec<Design> {
    let [uploads, downloads] =
        Direction::BOTH.map(|direction| or_left_out(best_ways(spells, workload, direction), workload, direction));
    let ranks = (0..uploads.len()).cartesian_product(0..downloads.len());
    let ranks = ranks.sorted_by_key(|&(upload, download)| (upload + download, upload.max(download), download));
    let pairs =
        ranks.map(|(upload, download)| Design { upload: uploads[upload], download: downloads[download], buffers: 1 });
    let pairs = pairs.filter(|&design| !has_failed(spells, design)).take(4);
    pairs.chain([Design::plain(workload)]).unique().collect()
}

fn highest_rate(spells: &[Spell], design: Design) -> Option<f64> {
    spells.iter().find(|spell| spell.stage == Stage::Buffers && spell.design == design)?.rate()
}

fn rates(spells: &[Spell], pair: Design) -> impl Iterator<Item = (Design, f64)> {
    let designs = (1..=MOST_BUFFERS).map(move |buffers| pair.with_buffers(buffers));
    designs.filter_map(|design| Some((design, highest_rate(spells, design)?)))
}

pub fn may_need_more_buffers(spells: &[Spell], workload: &Workload, pair: Design) -> bool {
    let is_tight = frame_time(spells, workload) > workload.period() / 2.0;
    is_tight && !has_failed(spells, pair) && rates(spells, pair).all(|(_, rate)| rate < ROOM_TO_SPARE * workload.fps)
}

/// At most `count` designs, with plain read/write among them. `pairs` are best first.
pub fn finalists(spells: &[Spell], workload: &Workload, pairs: &[Design], count: usize) -> Vec<Design> {
    let with_best_buffers = |&pair: &Design| {
        let best =
            rates(spells, pair).reduce(|fewer, more| if more.1 > WORTH_A_BUFFER * fewer.1 { more } else { fewer });
        best.unwrap_or((pair, 0.0))
    };
    let mut designs = pairs.iter().map(with_best_buffers).collect_vec();
    // Those with room to spare keep their order.
    let enough = ROOM_TO_SPARE * workload.fps;
    designs.sort_by(|a, b| b.1.min(enough).total_cmp(&a.1.min(enough)));
    let mut designs = designs.into_iter().map(|(design, _)| design).collect_vec();
    if let Some(&best) = designs.first() {
        // Only paced frames can show that one set of buffers is not enough.
        designs.insert(1, best.with_buffers(1));
    }
    let plain = Some(Design::plain(workload)).filter(|&plain| !has_failed(spells, plain));
    let rivals = designs.into_iter().unique().filter(|&design| Some(design) != plain && !has_failed(spells, design));
    rivals.take(count - plain.iter().len()).chain(plain).collect()
}
