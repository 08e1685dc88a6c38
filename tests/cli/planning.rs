//! Which run a name stands for, what a run takes from an earlier one, and how it ends.

use std::{fs, path::Path};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{BINARY, Exits, Row, Scratch, read_csv};

const WRITES: &str = "--job upload --method read-write --flag none --variant plain --sizes 4KiB";
const LOSES_WRITES: &str = "lose in=clEnqueueWriteBuffer";

fn edit(run: &Path, field: &str, value: Value) {
    let path = run.join("environment.json");
    let mut environment: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    environment[field] = value;
    fs::write(path, environment.to_string()).unwrap();
}

/// Makes a run, and gives its folder this name.
fn measure(out: &Scratch, name: &str, options: &str) -> std::path::PathBuf {
    let before = out.runs();
    out.on_pocl(&format!("run {options}")).exits(0);
    let (made, named) =
        (out.runs().into_iter().find(|run| !before.contains(run)), out.path().join("results").join(name));
    fs::rename(made.unwrap(), &named).unwrap();
    named
}

#[test]
fn the_run_that_was_made_last_is_the_latest_whatever_the_clock_said() {
    let out = Scratch::new();
    // A margin that no noise reaches.
    let options = format!("{WRITES} --rounds 5 --margin 100000");
    edit(&measure(&out, "z-first", &options), "started", json!("2099-01-01T00:00:00Z"));
    measure(&out, "b-second", &options);
    out.command("report").exits(0).says("b-second");
    out.on_pocl(&format!("run {options}")).exits(0).says("the clock says").says("compare ./results/b-second");
    let history = out.command("history").exits(0).stdout;
    assert!(history.find("z-first").unwrap() < history.find("b-second").unwrap(), "{history}");
}

#[test]
fn a_label_or_latest_names_a_run_for_every_command() {
    let out = Scratch::new();
    for (name, label) in [("first", "night"), ("second", "night"), ("third", "day")] {
        measure(&out, name, &format!("{WRITES} --rounds 1 --label {label}"));
    }
    out.command("report night latest").exits(0).says("plots/second").says("plots/third");
    out.command("export night --format bencher").exits(0);
    out.command("compare first latest").exits(3).says("third");
    out.on_pocl("run --resume day").exits(0).says("results/third");
    out.on_pocl("run --rounds 1 --baseline night").exits(3).says("second");
    out.command("report nihgt").exits(2).says("\"night\"");
}

#[test]
fn filters_narrow_a_baseline_and_must_match_it() {
    let out = Scratch::new();
    measure(&out, "base", "--suite quick --sizes 4KiB,5000,8KiB,16KiB --rounds 1");
    let listed = out.command("run --baseline base --job upload --method map --sizes 4KiB..8KiB --list").exits(0).stdout;
    let (controls, others): (Vec<_>, Vec<_>) = listed.lines().partition(|case| case.starts_with("host/"));
    assert!(others.len() == 6 && others.iter().all(|case| case.starts_with("upload/map/")), "{listed}");
    let sizes = controls.iter().filter_map(|case| case.rsplit('/').next()).unique();
    assert_eq!(sizes.collect_vec(), ["4KiB", "5000B", "8KiB"]);
    for filter in ["--method map,staged", "--sizes 4KiB,1MiB", "--variant plain --job upload"] {
        out.command(&format!("run --baseline base {filter}")).exits(2).says("no case of the run matches");
    }
}

#[test]
fn a_run_is_resumed_only_while_its_own_series_are_measured_as_before() {
    let out = Scratch::new();
    let run = measure(&out, "cut", &format!("{WRITES} --rounds 1"));
    edit(&run, "rounds", json!(2));
    edit(&run, "revisions", json!({ "upload/read-write/none/plain": 99 }));
    out.on_pocl("run --resume cut").exits(2).says("by another method");
    edit(&run, "revisions", json!({ "upload/staged/none/plain": 99 }));
    out.on_pocl("run --resume cut").exits(0);
    out.expect_every_row();
}

#[test]
fn files_that_cannot_be_written_after_measuring_cost_a_warning_and_no_verdict() {
    let out = Scratch::new();
    measure(&out, "base", &format!("{WRITES} --rounds 1"));
    // Once a run has its folder, its workers put something in the way of its summary and its plots.
    let script = r#"for run in results/2*; do [ -d $run ] && mkdir -p $run/summary.csv && : >plots/${run#*/}; done
        exec "$0" "$@""#;
    let worker = shell_words::join(["sh", "-c", script, BINARY]);
    for command in ["run --baseline base".into(), format!("ab {WRITES} --new-env 'TEST_DRIVER={LOSES_WRITES}'")] {
        let rules = if command.starts_with("run") { LOSES_WRITES } else { "" };
        let printed = out.on_test_driver(rules, &command).args(["--rounds", "1", "--worker", &worker]).exits(1);
        printed.says("Regression").says("summary.csv").says("warning: cannot write to");
    }
}

#[test]
fn a_row_of_endless_cells_is_refused_within_a_small_memory() {
    let out = Scratch::new();
    let rounds = measure(&out, "run", &format!("{WRITES} --rounds 1")).join("rounds.csv");
    assert!(!read_csv::<Row>(&rounds).is_empty());
    let whole = fs::read_to_string(&rounds).unwrap();
    let over_many_lines = format!("\"\n\"{}", ",".repeat(997)).repeat(100_000);
    for row in [",".repeat(100_000_000), over_many_lines] {
        fs::write(&rounds, whole.clone() + &row).unwrap();
        let mut report = out.program("prlimit", "--as=1000000000");
        report.args([BINARY, "report"]).exits(2).says("rounds.csv").says("limit").says("1 MiB");
    }
}

#[test]
fn help_lists_the_values_of_each_axis() {
    let help = Scratch::new().command("run --help").exits(0);
    help.says("round-trip").says("map-parallel").says("use-host-ptr").says("end-to-end").says("standard");
}
