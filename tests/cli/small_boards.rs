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
        for row in out.rows() {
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
