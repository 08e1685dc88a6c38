//! Connections that drop, and drivers that are slow to start.

use std::fs;

use crate::support::{BINARY, Exits, Scratch};

const RUN: &str = "run --job upload --method read-write --flag none --variant plain --sizes 4KiB,8KiB --rounds 2";

/// What the link does with the worker's output once it is cut.
const DROPS_IT: &str = "sed -u /InputEnded/Q";
const STILL_CARRIES_IT: &str = "cat";

/// Stands in for `adb shell -T`. The first request that matches `request` cuts the link, and `adb` then exits with 0.
/// The next `refusals` connections find the device offline.
fn adb(out: &Scratch, request: &str, refusals: usize, output: &str) {
    let script = format!(
        r#"if [ -e cut ] && [ "$(wc -l <refused)" -lt {refusals} ]; then
             echo 'adb: device offline' | tee -a refused >&2
             exit 1
           fi
           forward() {{
             while IFS= read -r line; do
               case $line in {request}) : >>refused; mkdir cut 2>/dev/null && return ;; esac
               printf '%s\n' "$line"
             done
           }}
           forward | '{BINARY}' "$@" | {output}"#
    );
    fs::write(out.path().join("adb"), script).unwrap();
}

#[test]
fn an_adb_link_that_drops_for_a_moment_costs_no_case() {
    for (request, output) in [
        ("*ListDevices*", DROPS_IT),
        ("*Open*", DROPS_IT),
        ("*Time*8KiB*", DROPS_IT),
        ("*Time*8KiB*", STILL_CARRIES_IT),
    ] {
        let out = Scratch::new();
        adb(&out, request, 4, output);
        out.on_test_driver("", &format!("{RUN} --worker 'sh adb'")).exits(0);
        assert_eq!(fs::read_to_string(out.path().join("refused")).unwrap().lines().count(), 4, "{request}");
        out.expect_every_row();
        assert!(out.rows().iter().all(|row| row.status == "ok"));
    }
}

#[test]
fn a_phone_that_stays_away_stops_the_run_and_no_case_is_blamed() {
    let out = Scratch::new();
    adb(&out, "*Time*8KiB*", 1_000_000, DROPS_IT);
    out.on_test_driver("", &format!("{RUN} --worker 'sh adb' --timeout 5")).exits(2).says("device offline");
    out.resume("").exits(0);
    out.expect_every_row();
}

#[test]
fn a_driver_that_compiles_for_longer_than_the_time_out_is_waited_for() {
    // The second program is the one for images, which is built in their first case.
    for call in ["clGetDeviceIDs", "clBuildProgram nth=1", "clBuildProgram nth=2"] {
        let out = Scratch::new();
        let rules = format!("burn=4 in={call} once=compiled");
        let run = "run --job upload --method image-read-write --sizes 4KiB --rounds 1 --timeout 3";
        out.with_kernels_compiled().on_test_driver(&rules, run).exits(0);
        assert!(out.path().join("compiled").exists());
        assert!(out.rows().iter().all(|row| row.status == "ok"));
    }
}

#[test]
fn a_transfer_that_keeps_the_cpu_busy_still_times_out() {
    let out = Scratch::new();
    let rules = "burn=20 in=clEnqueueWriteBuffer min=8192 once=spun";
    out.with_kernels_compiled().on_test_driver(rules, &format!("{RUN} --timeout 3")).exits(1);
    assert!(out.rows().iter().any(|row| row.status == "timeout" && row.bytes == 8192));
}
