//! Verdicts on live runs: `ab` and `run --baseline`. The test driver's delays are far above any machine's noise, and
//! so is the margin.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Exits, Printed, Row, Scratch, read_csv};

const CASES: &str = "--suite quick --job upload --variant end-to-end --sizes 4KiB..32KiB";
const JUDGING: &str = "--rounds 8 --margin 100";
const SLOW_WRITES: &str = "delay=0.03 in=clEnqueueWriteBuffer";
const WRITE: &str = "upload/read-write/none/end-to-end";

fn slower(printed: &Printed) -> Vec<Value> {
    printed.json()["slower"].as_array().unwrap().iter().map(|change| change["series"].clone()).collect()
}

#[test]
fn ab_finds_the_method_that_one_driver_slows_and_stores_both_runs() {
    let out = Scratch::new();
    out.install_driver("old/libmali.so", "identity=g6p0");
    out.install_driver("new/libmali.so", &format!("identity=g13p0; {SLOW_WRITES}"));
    let drivers = "--old-driver old/libmali.so --new-driver new/libmali.so";
    let live = out.command(&format!("ab {drivers} {CASES} {JUDGING} --label try --format json")).exits(1);
    assert_eq!(slower(&live), [WRITE]);
    assert_eq!(live.json()["unit"], "pair");
    assert_eq!(out.command("compare try-old try-new --margin 100 --format json").exits(1).json(), live.json());
}

#[test]
fn ab_gives_each_side_its_own_settings() {
    let out = Scratch::new();
    let arguments =
        format!("ab {CASES} --rounds 1 --new-env 'TEST_DRIVER=lose in=clEnqueueWriteBuffer' --old-env A=/home/me/b");
    let printed = out.on_test_driver("", &arguments).exits(1);
    printed.says(&format!("{WRITE}, 4-32 KiB: was ok, now wrong-data")).says("settings: A=.../b -> TEST_DRIVER=lose");
    out.command("ab --new-env A").exits(2).says("NAME=VALUE");
}

#[test]
fn ab_spreads_a_cases_turns_over_the_round_and_each_side_goes_first_as_often() {
    let out = Scratch::new();
    let arguments = "ab --job upload --method read-write --flag none --variant plain --sizes 4KiB,8KiB --rounds 1";
    out.on_test_driver("log=calls in=clEnqueueWriteBuffer", arguments).exits(3);
    let calls = std::fs::read_to_string(out.path().join("calls")).unwrap();
    let (small, large) = (" 4096", " 8192");
    let changes_of_size = calls.lines().map(|call| call.ends_with(large)).dedup().count() - 1;
    // Each line begins with its process. ABBA four times over changes sides eight times.
    let changes_of_side = calls.lines().filter(|call| call.ends_with(small)).dedup().count() - 1;
    assert!(changes_of_size >= 8 && changes_of_side == 8, "{changes_of_size} and {changes_of_side}");
}

#[test]
fn a_fault_in_one_turn_gives_that_side_one_row_and_spares_the_other() {
    let out = Scratch::new();
    // A turn at a slow case is two transfers, so the eighth comes in the fourth turn.
    let rules = "delay=0.001 in=clEnqueueWriteBuffer; crash in=clEnqueueWriteBuffer min=32768 nth=8 once=crashed";
    let arguments = format!("ab {CASES} --rounds 2 --new-env 'TEST_DRIVER={rules}'");
    out.on_test_driver("", &arguments).exits(1).says("was ok, now crashed");
    let statuses = out.runs().into_iter().map(|run| {
        let rows: Vec<Row> = read_csv(&run.join("rounds.csv"));
        (rows.len(), rows.iter().filter(|row| row.status == "crashed").count())
    });
    assert_eq!(statuses.collect_vec(), [(40, 0), (40, 2)]);
}

#[test]
fn a_baseline_is_a_gate_and_the_previous_run_is_only_news() {
    let out = Scratch::new();
    let run = |rules, more: &str| out.on_test_driver(rules, &format!("run {JUDGING} {more}"));
    assert!(!run("", CASES).exits(0).all().contains("previous run"));
    let baseline = format!("--baseline {}", out.run().display());
    run(SLOW_WRITES, CASES).exits(0).says("Against the previous run").says("Regression.").says(WRITE);
    run(SLOW_WRITES, &baseline).exits(1).says("Regression. 1 of 2 series got slower");
    out.on_test_driver("", &format!("run --rounds 1 {baseline}")).exits(3).says("at least 5 rounds");
}

#[test]
fn a_baseline_is_repeated_on_its_own_device_and_board() {
    let out = Scratch::new();
    let run = |options: &str| {
        let mut command = out.on_pocl(&format!("run --rounds 1 {options}"));
        command.env("POCL_DEVICES", "pthread basic");
        command
    };
    run("--suite quick --sizes 4KiB --device 1 --board left").exits(0);
    run(&format!("--baseline {}", out.run().display())).exits(3).says("What differs\n  nothing");
}
