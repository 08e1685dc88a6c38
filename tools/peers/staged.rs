//! `staged` at frame sizes, beside what it is meant to beat and what limits it.

use std::collections::BTreeMap;

use anyhow::Result;
use clbandwidth::{case::Sizes, measure::devices::Target, units::Bytes};
use itertools::{Itertools, iproduct};
use statrs::statistics::Statistics;

use crate::{Options, case, contestants::Contestants, shuffled};

const JOBS: [&str; 2] = ["upload", "download"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Ours(&'static str),
    ByHand(&'static str),
}

const STAGED: Way = Way::Ours("staged/none/plain");
const RIVALS: [(&str, Way); 3] = [
    ("the hand-written staged loop", Way::ByHand("staged/none/plain")),
    ("read-write", Way::Ours("read-write/none/plain")),
    ("pinned memory", Way::Ours("read-write/none/pinned")),
];

pub fn contest(options: &Options, target: &Target) -> Result<()> {
    let sizes = options.sizes.clone().unwrap_or(Sizes::range(Bytes::mib(1), Bytes::mib(32), 2)).0;
    let ways = RIVALS.iter().map(|&(_, way)| way).chain([STAGED]).collect_vec();
    let mut speeds = BTreeMap::<_, Vec<f64>>::new();
    for _ in 0..options.rounds {
        let mut contestants = Contestants::start(target, &options.by_hand)?;
        for (size, job) in iproduct!(shuffled(&sizes), JOBS) {
            for way in [shuffled(&ways), shuffled(&ways)].concat() {
                let time = match way {
                    Way::Ours(rest) => contestants.ours(case(&format!("{job}/{rest}"), size)?)?,
                    Way::ByHand(rest) => contestants.by_hand(&format!("{job}/{rest}"), size)?,
                };
                speeds.entry((job, way, size)).or_default().push(size.per(time).0);
            }
        }
    }

    println!("\n| staged | {} | mean |\n|{}", sizes.iter().join(" | "), "---|".repeat(sizes.len() + 2));
    let row = |title: String, cell: &dyn Fn(Bytes) -> f64| {
        let cells = sizes.iter().map(|&size| cell(size)).collect_vec();
        println!("| {title} | {:.2} | {:.2} |", cells.iter().format(" | "), (&cells).geometric_mean());
    };
    for job in JOBS {
        let speed = |way, size| (&speeds[&(job, way, size)]).geometric_mean();
        row(format!("{job}, GB/s"), &|size| speed(STAGED, size));
        for (name, rival) in RIVALS {
            row(format!("over {name}"), &|size| speed(STAGED, size) / speed(rival, size));
        }
    }
    Ok(())
}
