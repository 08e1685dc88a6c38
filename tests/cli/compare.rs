//! `compare`, on invented figures.

use std::fs;

use clbandwidth::{
    case::Suite,
    setup::{Clock, ClockKind},
    store::Environment,
    units::Bytes,
};
use serde_json::json;

use crate::{
    invented::{Invented, MAP, pair},
    support::{Exits, Scratch},
};

const ALL: Bytes = Bytes(1);
const MIB: Bytes = Bytes::mib(1);
const WRONG: &str = "wrong-data,,,,,byte 7 is 0";

fn against_plain(new: Invented) -> Scratch {
    pair(Invented::new(), new)
}

#[test]
fn an_unchanged_driver_passes_with_the_smallest_slowdown_that_would_have_shown() {
    let out = against_plain(Invented::new());
    out.command("compare old new").exits(0).says("No regression found").says("Could have missed slowdowns below");
}

#[test]
fn differences_come_first_and_then_ranges_worst_first_and_speed_ups() {
    let new = Invented::new().driver("2.0").slowed(MAP, MIB, 1.3).slowed("download/map/alloc-host-ptr/in", ALL, 2.0);
    let out = against_plain(new.slowed("upload/read-write/none/in", Bytes::mib(4), 0.5));
    let text = out.command("compare results/old results/new/rounds.csv").exits(1).stdout;
    let lines = [
        "driver: 1.0 -> 2.0",
        "download/map/alloc-host-ptr/in-place, 4 KiB-16 MiB: ",
        "upload/map/alloc-host-ptr/end-to-end, 1-16 MiB: ",
        "Faster\n  upload/read-write/none/in-place, 4-16 MiB: ",
        "Regression. 2 of 8 series got slower.",
    ];
    assert!(lines.map(|line| text.find(line).unwrap_or_else(|| panic!("{line} in {text}"))).is_sorted(), "{text}");

    let slower = &out.command("compare old new --format json").exits(1).json()["slower"][1];
    let [low, found, high] = ["percent_low", "percent", "percent_high"].map(|key| slower[key].as_f64().unwrap());
    assert!(26.0 < low && low < found && found < high && high < 34.0, "{slower}");
}

#[test]
fn the_page_draws_old_against_new() {
    let out = against_plain(Invented::new().slowed(MAP, MIB, 1.3));
    out.command("compare old new").exits(1).says("plots/compare_old_new/index.html");
    let read = |file| fs::read_to_string(out.path().join("plots/compare_old_new").join(file)).unwrap();
    assert!(read("index.html").contains("1-16 MiB") && read("index.html").contains("<svg"));
    assert!(read("bandwidth.svg").contains(MAP));
}

#[test]
fn a_driver_that_is_slower_in_everything_is_found() {
    let out = against_plain(Invented::new().slowed("upload", ALL, 2.0).slowed("download", ALL, 2.0));
    out.command("compare old new").exits(1).says("8 of 8 series got slower");
}

#[test]
fn a_slower_machine_is_named_and_blamed_on_the_driver_only_with_whole_system() {
    let out = against_plain(Invented::new().slowed("", ALL, 1.4));
    out.command("compare old new").exits(0).says("The host itself changed");
    out.command("compare old new --whole-system").exits(1).says("host/memcpy/none/plain, 4 KiB-16 MiB");
}

#[test]
fn a_change_within_the_margin_does_not_count() {
    let out = against_plain(Invented::new().slowed(MAP, ALL, 1.2));
    out.command("compare old new --margin 25%").exits(0);
    out.command("compare old new --margin 10").exits(1);
    out.command("compare old new --margin nan").exits(2).says("percentage");
}

#[test]
fn a_case_that_broke_is_a_regression_even_with_one_round_and_the_reverse_is_none() {
    for cells in [WRONG, "failed,,,,,", "crashed,,,,,", "timeout,,,,,"] {
        let out = against_plain(Invented::new().failing(MAP, MIB, cells).with(|run| run.rounds = 1));
        let status = cells.split(',').next().unwrap();
        out.command("compare old new").exits(1).says(&format!("{MAP}, 1-16 MiB: was ok, now {status}"));
    }
    pair(Invented::new().failing(MAP, MIB, WRONG), Invented::new()).command("compare old new").exits(0).says("Fixed");
}

#[test]
fn cases_that_cannot_be_compared_are_listed_and_fail_must_detect() {
    let smaller = Invented::new().with(|run| run.cases.retain(|case| case.size > Bytes::kib(4)));
    for (new, line) in [
        (Invented::new().failing(MAP, MIB, "no-memory,,,,,"), "1-16 MiB: was ok, now no-memory"),
        (smaller, "4 KiB: was ok, now not measured"),
    ] {
        let out = against_plain(new);
        out.command("compare old new").exits(0).says(line);
        out.command("compare old new --must-detect 50").exits(3).says(line);
    }
}

#[test]
fn must_detect_gives_no_verdict_where_that_slowdown_could_hide() {
    let out = against_plain(Invented::new());
    out.command("compare old new --must-detect 20").exits(0);
    out.command("compare old new --must-detect 4").exits(3).says("could hide in 8 series");
    against_plain(Invented::new().slowed(MAP, ALL, 2.0)).command("compare old new --must-detect 4").exits(1);
}

#[test]
fn there_is_no_verdict_where_runs_cannot_be_held_against_each_other() {
    type Change = fn(&mut Environment);
    let changes: [(Change, &str); 5] = [
        (|run| run.rounds = 4, "at least 5 rounds"),
        (|run| run.method_revision += 1, "method revisions"),
        (|run| run.partner = Some("its-other-side".into()), "only one side was measured by `ab`"),
        (|run| run.setup.machine.board_model = Some("Other".into()), "other hardware (board: unknown against Other)"),
        (|run| run.cases.iter_mut().for_each(|case| case.size.0 += 1), "no transfer has figures in both"),
    ];
    for (change, cause) in changes {
        against_plain(Invented::new().slowed(MAP, ALL, 3.0).with(change))
            .command("compare old new")
            .exits(3)
            .says(cause);
    }
}

#[test]
fn a_larger_suite_is_judged_in_the_baselines_cases_with_the_same_margin() {
    let standard = |factor| against_plain(Invented::new().suite(Suite::Standard).slowed(MAP, ALL, factor));
    standard(1.0).command("compare old new").exits(0).says("was not measured, now ok");
    standard(1.2).command("compare old new").exits(1);
}

#[test]
fn a_renamed_gpu_is_the_same_device_and_another_gpu_is_not() {
    let named = |name: &str, driver| Invented::new().driver(driver).with(|run| run.setup.device.name = name.into());
    for renamed in ["Mali-G610 r0p0", "Mali-G610 (Panfrost)"] {
        pair(named("Mali-LODX r0p0", "1"), named(renamed, "2")).command("compare old new").exits(0).says(renamed);
    }
    let out = pair(named("Mali-LODX r0p0", "1"), named("Mali-G52", "2"));
    out.command("compare old new").exits(3).says("--same-device");
    out.command("compare old new --same-device").exits(0);
}

#[test]
fn a_changed_governor_is_named_beside_the_verdict() {
    let governed = |governor: &str| {
        let (name, governor) = ("dmc".into(), Some(governor.into()));
        let clock =
            Clock { kind: ClockKind::Memory, name, governor, min: None, max: None, current: None, time_at: [].into() };
        Invented::new().with(|run| run.setup.machine.clocks = vec![clock])
    };
    let out = pair(governed("performance"), governed("dmc_ondemand").slowed("upload", ALL, 1.7));
    let verdict = out.command("compare old new --format json").exits(1).json();
    assert!(verdict["conclusion"].as_str().unwrap().contains("governor (dmc): performance -> dmc_ondemand"));
}

#[test]
fn a_label_or_a_driver_stands_for_all_its_runs_which_are_then_the_unit() {
    let out = Scratch::new();
    // Each boot shifts every transfer, by far more than its rounds show.
    for (index, boot) in [1.0, 1.3, 0.8, 1.4, 0.9, 1.3].into_iter().enumerate() {
        let run = Invented::new().slowed("upload", ALL, boot).slowed("download", ALL, boot);
        let run = if index < 3 { run.driver("g6p0-01eac0") } else { run.with(|run| run.label = Some("next".into())) };
        run.store(&out, &format!("run{index}"));
    }
    Invented::new().driver("g6p0-01eac0").with(|run| run.board = Some("other".into())).store(&out, "elsewhere");

    out.command("compare run0 run3").exits(1);
    let printed = out.command("compare g6p0 next --format json").exits(0);
    let verdict = printed.says("passing over elsewhere").json();
    assert_eq!((&verdict["unit"], verdict["old"].as_array().unwrap().len()), (&json!("run"), 3));
    out.command("compare g6p0 nxet").exits(2).says("\"next\"");
    out.command("compare next next").exits(2).says("the same runs");
}

#[test]
fn three_runs_a_side_find_a_slowdown() {
    let out = Scratch::new();
    for index in 0..3 {
        Invented::new().store(&out, &format!("old{index}"));
        Invented::new().driver("2.0").slowed(MAP, MIB, 1.2).store(&out, &format!("new{index}"));
    }
    out.command("compare 1.0 2.0").exits(1).says("spread between runs").says(&format!("{MAP}, 1-16 MiB"));
}

#[test]
fn junit_fails_the_series_that_regressed() {
    let out = against_plain(Invented::new().slowed(MAP, MIB, 1.5));
    let xml = out.command("compare old new --format junit").exits(1).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failures = document.descendants().filter(|node| node.has_tag_name("failure"));
    let failed: Vec<_> = failures.map(|node| node.parent().unwrap().attribute("name").unwrap()).collect();
    assert_eq!(failed, ["verdict", MAP]);
    assert_eq!(document.root_element().first_element_child().unwrap().attribute("failures"), Some("2"));
}

#[test]
fn text_from_users_and_drivers_stays_text_in_every_format() {
    const NASTY: &str = "\n# ../x\x1b[2J\u{9b}\u{202e}\u{ffff}\n```\n<script>]]>\"&[a](b)";
    let new = Invented::new().driver(NASTY).slowed("download", ALL, 2.0).failing(MAP, MIB, "failed,,,,,<script>&\x1b");
    let out = against_plain(new.with(|run| {
        (run.label, run.setup.machine.kernel) = (Some(NASTY.into()), Some(NASTY.into()));
        run.warnings.push(NASTY.into());
    }));
    let print = |format| out.command(&format!("compare old new --format {format}")).exits(1);
    for format in ["text", "json", "markdown", "junit"] {
        let all = print(format).all();
        assert!(!all.contains(['\x1b', '\u{9b}', '\u{202e}']) && !all.contains("\n# ../x"), "{all}");
    }
    assert_eq!(print("json").json()["new"][0]["label"], NASTY);
    let (markdown, xml) = (print("markdown").stdout, print("junit").stdout);
    let quoting: Vec<_> = markdown.lines().filter(|line| line.contains("<script>")).collect();
    assert!(quoting.len() >= 4 && quoting.iter().all(|line| line.starts_with("    ")), "{markdown}");
    assert!(roxmltree::Document::parse(&xml).unwrap().descendants().all(|node| !node.has_tag_name("script")));
    let page = fs::read_to_string(out.path().join("plots/compare_old_new/index.html")).unwrap();
    assert_eq!(page.matches("<script>").count(), 1);
}

#[test]
fn there_is_no_verdict_when_most_cases_have_dropped_out() {
    let new = Invented::new().failing("upload", ALL, "no-memory,,,,,").failing("download", MIB, "no-memory,,,,,");
    against_plain(new).command("compare old new").exits(3).says("could hide in 4 of the baseline's 8 series");
}

#[test]
fn new_wrong_data_is_never_passed_over() {
    let wrong = || Invented::new().failing(MAP, MIB, WRONG);
    let out = pair(Invented::new().failing(MAP, MIB, "timeout,,,,,"), wrong());
    out.command("compare old new").exits(1).says("was timeout, now wrong-data");
    pair(wrong(), wrong()).command("compare old new").exits(0).says("the new side has a fault in 5 cases");
}

#[test]
fn runs_of_a_smaller_suite_hide_no_slowdown_in_the_larger() {
    let out = Scratch::new();
    for (index, suite) in [Suite::Standard, Suite::Quick, Suite::Quick].into_iter().enumerate() {
        Invented::new().suite(suite).store(&out, &format!("old{index}"));
        Invented::new()
            .suite(suite)
            .driver("2.0")
            .slowed("on-device/kernel", ALL, 2.0)
            .store(&out, &format!("new{index}"));
    }
    out.command("compare 1.0 2.0").exits(1).says("Slower\n  on-device/kernel/none/plain, 4 KiB-32 MiB");
}

#[test]
fn a_side_holds_one_driver_and_none_of_its_experiments() {
    let out = Scratch::new();
    let nightly = |driver| Invented::new().driver(driver).with(|run| run.label = Some("nightly".into()));
    Invented::new().store(&out, "released");
    nightly("2.0").store(&out, "monday");
    nightly("3.0").store(&out, "tuesday");
    Invented::new()
        .driver("2.0")
        .failing(MAP, ALL, WRONG)
        .with(|run| run.settings = vec!["X=1".into()])
        .store(&out, "try");

    out.command("compare 1.0 nightly").exits(2).says("several drivers or builds (2.0, 3.0)");
    out.command("compare 1.0 2.0").exits(0);
    out.command("advise try").exits(0).says("measured with X=1");
}
