//! The latencies of `frame` against those of `paced.c`, spell by spell.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};
use clbandwidth::{
    case::frame::{Design, Pace, Place, SpellPlan, Way, Work, Workload, median},
    measure::{devices::Target, frame::FrameSession},
    units::{Bytes, Seconds},
};
use statrs::statistics::Statistics;

const FPS: f64 = 30.0;
const FRAMES: usize = 20;
/// Up and down. The second is 1080p NV12 in, and a 640x640x3 tensor of floats out.
const SIZES: [[Bytes; 2]; 2] = [[Bytes::kib(64); 2], [Bytes(3_110_400), Bytes(4_915_200)]];
const WAYS: [&str; 2] = ["read-write/none", "map/alloc-host-ptr"];

pub fn contest(target: &Target, by_hand: &Path, rounds: u32) -> Result<()> {
    let mut medians = BTreeMap::<_, [Vec<f64>; 2]>::new();
    for round in 0..rounds {
        for sizes in SIZES {
            let mut session = FrameSession::start(target, workload(sizes))?;
            let mut paced = Command::new(by_hand);
            let paced = paced.arg(&target.device.name).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
            let mut paced = paced.context("cannot start the paced loop; `make peers` builds it")?;
            for id in WAYS {
                let [ours, theirs] = medians.entry((sizes, id)).or_default();
                for is_our_turn in [round % 2 == 0, round % 2 == 1] {
                    match is_our_turn {
                        true => ours.push(our_median(&mut session, id.parse()?)?),
                        false => theirs.push(median_by_hand(&mut paced, id.parse()?, sizes)?),
                    }
                }
            }
            // Waiting closes its input, which ends it.
            paced.wait()?;
        }
    }

    println!(
        "\nMedian latency at {FPS} fps:\n\n| up | down | way | `frame` | by hand | ratio |\n|{}",
        "---|".repeat(6)
    );
    for (([up, down], way), both) in medians {
        let [ours, theirs] = both.map(|medians| Seconds(medians.geometric_mean()));
        println!("| {up} | {down} | {way} | {ours} | {theirs} | {:.2} |", ours.0 / theirs.0);
    }
    Ok(())
}

fn workload([up, down]: [Bytes; 2]) -> Workload {
    Workload {
        uploads: vec![up],
        downloads: vec![down],
        source: Place::Array,
        sink: Place::Array,
        fps: FPS,
        budget: Seconds(1.0 / FPS),
        kernel: Seconds(0.0),
        host: Seconds(0.0),
        work: Work::default(),
        duration: Seconds(FRAMES as f64 / FPS),
    }
}

fn our_median(session: &mut FrameSession, way: Way) -> Result<f64> {
    let plan = SpellPlan {
        design: Design { upload: Some(way), download: Some(way), buffers: 1 },
        pace: Pace::Every(session.workload().period()),
        does_work: true,
        most_frames: FRAMES,
        limit: session.workload().duration,
        fewest_frames: FRAMES,
    };
    median(session.run(plan)??.frames.iter().map(|frame| frame.latency.0)).context("the spell has no frames")
}

fn median_by_hand(paced: &mut Child, way: Way, [up, down]: [Bytes; 2]) -> Result<f64> {
    let (input, output) = paced.stdin.as_mut().zip(paced.stdout.as_mut()).context("the paced loop has no pipes")?;
    writeln!(input, "{} {} {} {FPS} {FRAMES}", way.method, up.0, down.0)?;
    Ok(BufReader::new(output).lines().next().context("the paced loop has ended")??.parse()?)
}
