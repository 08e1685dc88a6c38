//! What does not fit is `no-memory`, and the run ends normally.

use crate::support::{BINARY, Exits, Scratch, expect_only};

const UPLOAD: &str = "run --job upload --method read-write --flag none --rounds 1";

#[test]
fn a_device_that_claims_all_memory_is_held_to_what_the_process_may_take() {
    for limit in ["--data", "--as"] {
        let out = Scratch::new();
        let worker = format!("prlimit {limit}={} {}", 1 << 30, shell_words::quote(BINARY));
        let mut run = out.on_test_driver("identity=g13p0", &format!("{UPLOAD} --variant plain --sizes 4KiB,1GiB"));
        // Each thread takes address space, so their number must not be the machine's.
        run.args(["--worker", &worker, "--cpus", "0"]).env("POCL_MAX_PTHREAD_COUNT", "1").exits(0);
        for row in out.rows().iter().filter(|row| row.moves_bytes()) {
            assert_eq!(row.status, if row.bytes == 4096 { "ok" } else { "no-memory" }, "{row:?}");
            // The budget refuses it, before an allocation can fail.
            assert_eq!(row.note.contains("memory that can be spared"), row.bytes != 4096, "{row:?}");
        }
    }
}

#[test]
fn the_budget_counts_the_array_and_the_buffer() {
    // In place, the array is just of the case's size.
    for (budget, status) in [("15MiB", "no-memory"), ("16MiB", "ok")] {
        let out = Scratch::new();
        let run = format!("{UPLOAD} --variant in-place --sizes 8MiB --max-memory {budget}");
        out.on_test_driver("identity=g13p0", &run).exits(0);
        assert_eq!(out.rows().iter().find(|row| row.job == "upload").unwrap().status, status);
    }
}

#[test]
fn a_size_beyond_the_devices_memory_is_not_attempted() {
    let out = Scratch::new();
    let rules = "memory=1048576; crash in=clCreateBuffer min=1048577";
    out.on_test_driver(rules, "run --suite quick --sizes 2MiB --rounds 1").exits(0).says("no-memory");
    expect_only(&out.summary(), "(upload|download)/.*", "no-memory");
}

#[test]
fn the_two_sides_of_ab_share_the_budget() {
    for (budget, fits) in [("31MiB", false), ("32MiB", true)] {
        let out = Scratch::new();
        let ab = format!("{} --variant in-place --sizes 8MiB --max-memory {budget}", UPLOAD.replacen("run", "ab", 1));
        let printed = out.on_test_driver("identity=g13p0", &ab).exits(3);
        assert_eq!(printed.stdout.contains("in-place, 8 MiB: no-memory on both sides"), !fits);
    }
}

#[test]
fn a_driver_is_not_blamed_for_memory_that_earlier_cases_hold() {
    let out = Scratch::new();
    let run =
        "run --job upload --method read-write --flag none,alloc-host-ptr --variant plain --sizes 128MiB --rounds 1";
    let rules = "log=tries in=clCreateBuffer min=134217728; error=-4 in=clCreateBuffer min=134217728 nth=2";
    out.on_test_driver(rules, run).exits(0);
    // One for each case, and the one that was refused.
    assert_eq!(std::fs::read_to_string(out.path().join("tries")).unwrap().lines().count(), 3);
    assert!(out.rows().iter().all(|row| row.status == "ok"));
}
