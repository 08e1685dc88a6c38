//! `cargo bench`, built as the tests are so that nothing is compiled twice.

use std::{process::Command, sync::LazyLock};

use itertools::Itertools;

use crate::support::{Exits, Scratch, expect_only, test_driver};

static BENCH: LazyLock<String> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    let built = cargo.args(["test", "--offline", "--no-run", "--bench", "transfer", "--message-format=json"]).exits(0);
    let messages = built.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let bench = messages.filter(|message| message["target"]["name"] == "transfer");
    bench.filter_map(|message| message["executable"].as_str().map(String::from)).next().unwrap()
});

/// `cargo bench -- ARGUMENTS`.
fn bench(out: &Scratch, rules: &str, arguments: &str) -> Command {
    let mut command = out.program(&BENCH, &format!("--bench {arguments}"));
    command.env("CRITERION_HOME", out.path().join("criterion"));
    command.env("CLBANDWIDTH_DRIVER", test_driver()).env("TEST_DRIVER", rules);
    command.envs([("CLBANDWIDTH_SUITE", "quick"), ("CLBANDWIDTH_SIZES", "4KiB"), ("CLBANDWIDTH_ROUNDS", "2")]);
    command
}

#[test]
fn a_filter_selects_the_cases_of_criterion_and_of_the_run_that_it_leaves() {
    let out = Scratch::new();
    let printed = bench(&out, "", "upload/map").exits(0);
    printed.says("thrpt").says(out.run().file_name().unwrap().to_str().unwrap());
    out.expect_every_row();
    let series = out.summary().iter().map(|row| format!("{}/{}", row.job, row.method)).collect_vec();
    assert_eq!(series, ["upload/map", "upload/map", "host/memcpy", "host/memcpy-parallel", "host/wake"]);
    bench(&out, "", "no-such-case").exits(2).says("matches no case");
}

#[test]
fn criterion_compares_only_when_it_is_given_a_baseline() {
    let out = Scratch::new();
    let case = "upload/read-write/none/end-to-end";
    let slower = "delay=0.02 in=clEnqueueWriteBuffer";
    bench(&out, "", case).exits(0);
    assert!(!bench(&out, slower, case).exits(0).all().contains("change:"));
    bench(&out, "", &format!("{case} --save-baseline before")).exits(0);
    bench(&out, slower, &format!("{case} --baseline before")).exits(0).says("change:").says("only one process");
}

#[test]
fn listing_loads_no_driver_and_testing_stores_no_run() {
    let out = Scratch::new();
    assert_eq!(bench(&out, "crash in=start", "--list").exits(0).stdout.matches(": benchmark").count(), 11);
    bench(&out, "", "--test").exits(0).says("Success");
    bench(&out, "lose in=clEnqueueWriteBuffer", "--test").exits(1).says("wrong-data");
    assert!(out.runs().is_empty());
}

#[test]
fn a_bad_driver_costs_only_the_cases_that_it_touches() {
    for (fault, status) in
        [("crash", "crashed"), ("hang", "timeout"), ("error=-4", "failed"), ("drop-last-byte", "wrong-data")]
    {
        let out = Scratch::new();
        // The fault begins after the first two requests, and so strikes inside Criterion's own loop.
        let rules = format!("{fault} in=clEnqueueWriteBuffer from=6");
        let mut command = bench(out.with_kernels_compiled(), &rules, "upload/.*/end-to-end");
        command.env("CLBANDWIDTH_TIMEOUT", "10").exits(1).says(status);
        out.expect_every_row();
        expect_only(&out.summary(), "upload/read-write/.*", status);
        out.expect_no_orphans();
    }
}
