//! Seeded runs with random driver faults and random kills. `CHAOS_SEEDS=0..200` runs more than the usual few.

use std::{env, fs, ops::Range, process::Command, thread, time::Duration};

use fastrand::Rng;
use itertools::Itertools;

use crate::support::{Background, Scratch, eventually, send};

const SIZES: [u64; 3] = [4096, 20_000, 3_000_000];
const ROWS: usize = 2 * SIZES.len() * 10;

/// A call, and the series whose data goes through it.
const CARRIERS: [(&str, &str); 5] = [
    ("clEnqueueWriteBuffer", "upload/read-write/.*"),
    ("clEnqueueReadBuffer", "download/read-write/.*"),
    ("clEnqueueUnmapMemObject", "upload/(map|copy)/.*"),
    ("clEnqueueMapBuffer", "download/(map|copy)/.*|map-call/.*"),
    ("clEnqueueCopyBuffer", ".*/copy/.*"),
];
const OTHER_CALLS: [&str; 9] = [
    "start",
    "exit",
    "clCreateContext",
    "clBuildProgram",
    "clCreateBuffer",
    "clReleaseMemObject",
    "clSetKernelArg",
    "clEnqueueNDRangeKernel",
    "clFinish",
];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A fault that strikes now and then, or once.
fn mishap(random: &mut Rng, index: usize) -> String {
    let effect = pick(random, &["crash", "abort", "error=-4", "error=-5", "error=-6", "crash", "error=-59", "hang"]);
    let call = pick(random, &[&CARRIERS.map(|(call, _)| call)[..], &OTHER_CALLS].concat());
    let when = match effect == "hang" || random.bool() {
        true => format!("nth={} once=struck{index}", 1 + random.u32(..20) * random.u32(..3)),
        false => format!("chance=0.01 seed={}", random.u32(..)),
    };
    format!("{effect} in={call} {when}")
}

/// Runs the command, kills it or a worker at some point if `kill`, and checks what is left.
fn attempt(out: &Scratch, command: &mut Command, random: &mut Rng, kill: bool) {
    let mut run = Background::start(command);
    let mut seen = 0;
    if kill {
        let rows = random.usize(..ROWS);
        eventually("it is time to kill", || out.rows_so_far() >= rows || run.has_ended());
        thread::sleep(Duration::from_micros(random.u64(..20_000)));
        seen = out.rows_so_far();
        let (signal, victims) = (pick(random, &[libc::SIGKILL, libc::SIGTERM, libc::SIGINT]), out.processes());
        match random.u8(..3) {
            _ if victims.is_empty() || run.has_ended() => {}
            0 => run.signal(signal),
            1 => run.signal_with_workers(signal),
            _ => send(signal, pick(random, &victims)),
        }
    }
    let status = run.end();
    assert!(status.code().map_or(kill, |code| code <= 2), "{status}");
    out.expect_no_orphans();
    assert!(out.rows_so_far() >= seen);
    if let Some(code @ (0 | 1)) = status.code() {
        out.expect_every_row();
        assert_eq!(code == 1, out.rows().iter().any(|row| row.status != "ok"));
    }
}

fn survive(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let ((call, spoilt), size) = (pick(random, &CARRIERS), pick(random, &SIZES));
    let damage = pick(random, &["lose", "lose every=2", "drop-last-byte", "corrupt"]);
    let damage = format!("{} ; {damage} in={call} min={size} max={size}", pick(random, &["", "strict", "banner"]));
    let rules = (0..random.usize(..4)).map(|index| mishap(random, index)).chain([damage.clone()]).join("; ");
    println!("seed {seed}: {rules}");

    let out = Scratch::new();
    let run = format!(
        "run --method read-write,map,copy --flag none --variant plain --rounds 2 --seed {seed} --sizes {}",
        SIZES.iter().join(",")
    );
    let begun = || out.runs().iter().any(|run| run.join("environment.json").exists());
    let mut kept = Vec::new();
    // The last attempt is left in peace, so that even a driver that kept failing to start lets the run finish.
    for (rules, kill, timeout) in [(&rules, random.bool(), "3"), (&rules, random.bool(), "3"), (&damage, false, "60")] {
        let mut command = if begun() {
            out.resume(rules)
        } else {
            out.runs().iter().for_each(|empty| fs::remove_dir_all(empty).unwrap());
            out.on_test_driver(rules, &run)
        };
        attempt(out.with_kernels_compiled(), command.args(["--timeout", timeout]), random, kill);
        if begun() {
            assert!(out.rows().starts_with(&kept));
            kept = out.rows();
            if out.environment()["finished"] == true && out.run().join("summary.csv").exists() {
                break;
            }
        }
    }

    out.expect_every_row();
    for row in out.rows().iter().chain(&out.summary()) {
        let damaged = row.bytes == size && row.is(spoilt);
        assert_ne!(row.status, if damaged { "ok" } else { "wrong-data" }, "{row:?}");
        assert_eq!(row.seconds.is_some(), row.status == "ok", "{row:?}");
        assert!(!row.note.contains("exit status: 101"), "a worker panicked: {row:?}");
    }
}

fn seeds() -> Range<u64> {
    let text = env::var("CHAOS_SEEDS").unwrap_or("0..4".into());
    let (first, end) = text.split_once("..").expect("CHAOS_SEEDS is a range, such as 0..200");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_faults_and_kills_give_no_hang_panic_orphan_lost_row_or_figure_from_wrong_data() {
    seeds().for_each(survive);
}
