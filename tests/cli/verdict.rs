//! What passes the gate and what does not, on invented figures.

use std::fs;

use clbandwidth::{
    case::{Job, Method, Series, Suite},
    setup::DmaHeaps,
    store::Environment,
    units::Bytes,
};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    invented::{Invented, MAP, pair},
    support::{Exits, Scratch},
};

const ALL: Bytes = Bytes(1);
const MIB: Bytes = Bytes::mib(1);
const WRONG: &str = "wrong-data,,,,,byte 7 is 0";
const KERNEL: &str = "on-device/kernel/none/plain";

fn against_plain(new: Invented) -> Scratch {
    pair(Invented::new(), new)
}

fn standard() -> Invented {
    Invented::new().suite(Suite::Standard)
}

fn fields(list: &Value, name: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[name].clone()).collect()
}

/// Checks that each format and the page give the verdict that belongs to the exit code.
#[track_caller]
fn expect_one_verdict(out: &Scratch, command: impl Fn(&str) -> std::process::Command, code: i32) {
    let (verdict, failures, errors) = match code {
        0 => ("no-regression", false, false),
        1 => ("regression", true, false),
        _ => ("no-verdict", false, true),
    };
    assert_eq!(command("json").exits(code).json()["verdict"], verdict);
    let xml = command("junit").exits(code).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let has = |tag| document.descendants().any(|node| node.has_tag_name(tag));
    assert_eq!((has("failure"), has("error")), (failures, errors), "{xml}");
    for format in ["text", "markdown"] {
        assert_eq!(command(format).exits(code).stdout.contains("No regression found"), code == 0);
    }
    let folders = fs::read_dir(out.path().join("plots")).unwrap().map(|entry| entry.unwrap());
    let pages = folders.filter(|entry| entry.file_name().to_string_lossy().starts_with("compare_")).collect_vec();
    let page = fs::read_to_string(pages[0].path().join("index.html")).unwrap();
    assert!(page.contains(&format!("data-verdict=\"{verdict}\"")));
}

#[test]
fn every_format_and_the_page_agree_with_the_exit_code() {
    let few_rounds = Invented::new().with(|run| run.rounds = 2);
    for (new, code) in [(Invented::new(), 0), (Invented::new().failing(MAP, MIB, WRONG), 1), (few_rounds, 3)] {
        let out = against_plain(new);
        expect_one_verdict(&out, |format| out.command(&format!("compare old new --format {format}")), code);
    }
}

#[test]
fn wrong_data_on_both_sides_of_a_live_gate_fails_in_every_format() {
    let (rules, cases) = ("lose in=clEnqueueWriteBuffer", "--job upload --variant end-to-end --sizes 4KiB --rounds 1");
    let out = Scratch::new();
    expect_one_verdict(
        &out,
        |format| out.on_test_driver(rules, &format!("ab --suite quick {cases} --format {format}")),
        1,
    );

    let out = Scratch::new();
    out.on_test_driver(rules, &format!("run --suite quick {cases} --label first")).exits(1);
    let verdict = out.on_test_driver(rules, "run --baseline first --rounds 1 --format json").exits(1).json();
    assert_eq!(fields(&verdict["faults"], "series"), ["upload/read-write/none/end-to-end"]);
}

#[test]
fn a_lost_feature_is_a_regression_though_no_case_used_it() {
    type Edit = fn(&mut Environment);
    let equip: Edit = |run| {
        let device = &mut run.setup.device;
        (device.svm_coarse, device.imports_host, device.imports_dma_buf) = (true, true, true);
        (device.largest_image, device.import_extensions) = (Some((8192, 8192)), vec!["cl_khr_external_memory".into()]);
        run.setup.machine.dma_heaps = Some(DmaHeaps { present: vec!["system".into()], in_use: Some("system".into()) });
    };
    let losses: [(Edit, &str); 5] = [
        (|run| run.setup.device.svm_coarse = false, "svm-coarse"),
        (|run| run.setup.device.largest_image = None, "images"),
        (|run| run.setup.device.imports_host = false, "import-host"),
        (|run| run.setup.device.import_extensions.clear(), "cl_khr_external_memory"),
        (|run| run.setup.machine.dma_heaps = Some(DmaHeaps::default()), "dma-heap"),
    ];
    for (lose, name) in losses {
        let out = pair(Invented::new().with(equip), Invented::new().with(equip).with(lose));
        out.command("compare old new").exits(1).says(&format!("Lost\n  {name} is gone"));
        out.command(&format!("compare old new --accept {name}=lost")).exits(0).says(&format!("Accepted\n  {name}"));
        if name == "images" {
            out.command("compare new old").exits(0);
            out.command("compare old new --method map").exits(0);
        }
    }
}

#[test]
fn a_lost_features_cases_are_named_once_and_accepted_with_it() {
    let full = |has_svm| {
        Invented::new().suite(Suite::Full).with(move |run| {
            run.cases.retain(|case| matches!(case.series.method, Method::SvmCoarse | Method::Rect | Method::Memcpy));
            run.setup.device.svm_coarse = has_svm;
        })
    };
    let gone =
        full(false).failing("upload/svm", ALL, "unsupported,,,,,").failing("download/svm", ALL, "unsupported,,,,,");
    let out = pair(full(true), gone);
    let verdict = out.command("compare old new --format json").exits(1).json();
    assert_eq!(fields(&verdict["lost_features"], "name"), ["svm-coarse"]);
    assert_eq!([&verdict["lost_cases"], &verdict["not_compared"]], [&json!([]); 2]);
    out.command("compare old new --accept svm-coarse=lost").exits(0);
}

#[test]
fn a_case_that_is_no_longer_supported_is_a_regression_unless_the_device_is_another() {
    let unsupported = || Invented::new().failing(MAP, ALL, "unsupported,,,,,");
    let out = against_plain(unsupported());
    out.command("compare old new").exits(1).says("was ok, now unsupported");
    out.command("compare old new --accept upload/map=500%").exits(1);
    out.command("compare old new --accept upload/map=lost").exits(0);
    against_plain(unsupported().with(|run| run.setup.machine.board_model = Some("Other".into())))
        .command("compare old new")
        .exits(3);
}

#[test]
fn a_fault_at_sizes_that_the_old_run_lacks_is_a_regression() {
    let smaller = || Invented::new().with(|run| run.cases.retain(|case| case.size < MIB));
    for cells in [WRONG, "crashed,,,,,"] {
        pair(smaller(), Invented::new().failing(MAP, MIB, cells))
            .command("compare old new")
            .exits(1)
            .says("was not measured");
    }
    let short_of_memory = Invented::new().failing(MAP, MIB, "no-memory,,,,,");
    pair(short_of_memory, Invented::new().failing(MAP, MIB, "failed,,,,,")).command("compare old new").exits(1);
}

#[test]
fn one_bad_round_in_the_old_run_does_not_excuse_a_case_that_never_works() {
    let once = || Invented::new().failing_in_round(10, MAP, "timeout,,,,,");
    for always in ["crashed,,,,,", "timeout,,,,,", "failed,,,,,"] {
        pair(once(), Invented::new().failing(MAP, ALL, always))
            .command("compare old new")
            .exits(1)
            .says("13 cases broke");
    }
    pair(once(), once()).command("compare old new").exits(0).says("timeout on both sides");
}

#[test]
fn series_of_another_revision_are_named_and_left_out_and_the_rest_is_judged() {
    let revised = |prefixes: &'static [&'static str]| {
        let is_revised = |series: &Series| prefixes.iter().any(|prefix| series.to_string().starts_with(prefix));
        let revisions = Suite::Quick.series().into_iter().filter(is_revised).map(|series| (series, 2)).collect();
        prefixes
            .iter()
            .fold(Invented::new(), |run, prefix| run.slowed(prefix, ALL, 3.0))
            .with(|run| run.revisions = revisions)
    };
    let out = against_plain(revised(&["download"]));
    out.command("compare old new")
        .exits(0)
        .says("Left out: 4 of 8 series")
        .says("  download/read-write/none/in-place\n");
    out.command("compare old new --must-detect 50").exits(3);

    let most = || revised(&["download", "upload/read-write/none/in-place"]);
    against_plain(most()).command("compare old new").exits(3).says("measure the old driver again");
    against_plain(most().slowed(MAP, MIB, 1.5)).command("compare old new").exits(1).says("1 of 3 series got slower");
    against_plain(revised(&["download", "upload"])).command("compare old new").exits(3).says("Left out: 8 of 8");
    against_plain(revised(&["upload"]).failing(MAP, MIB, WRONG)).command("compare old new").exits(1);
}

#[test]
fn there_is_no_verdict_where_twice_the_time_could_hide_in_over_a_tenth_of_the_series() {
    let out = against_plain(Invented::new().erratic("upload/map"));
    out.command("compare old new").exits(3).says("100% could hide in 2 of the baseline's 8 series").says("add rounds");
    out.command("compare old new --job download").exits(0);
    pair(standard(), standard().erratic(KERNEL)).command("compare old new").exits(0);
    pair(standard(), Invented::new()).command("compare old new").exits(3).says("repeat the baseline's cases");
}

#[test]
fn filters_narrow_a_comparison_and_must_match() {
    let out = against_plain(Invented::new().slowed(MAP, MIB, 2.0));
    for filter in ["--job download", "--method read-write", "--flag none", "--variant in-place", "--sizes 4KiB..512KiB"]
    {
        out.command(&format!("compare old new {filter}")).exits(0);
    }
    out.command("compare old latest --job upload --method map").exits(1).says("1 of 2 series got slower");
    out.command("compare old new --method staged").exits(2).says("staged");
}

#[test]
fn a_known_regression_is_accepted_up_to_its_size_and_no_other_is() {
    let out = against_plain(Invented::new().slowed(MAP, ALL, 1.5));
    let verdict = out.command("compare old new --accept upload/map=70% --format json").exits(0).json();
    assert_eq!((fields(&verdict["accepted"], "series"), &verdict["slower"]), (vec![json!(MAP)], &json!([])));
    for accepted in ["upload/map=30%", "download=70", &format!("upload=70 --accept {MAP}=10")] {
        out.command(&format!("compare old new --accept {accepted}")).exits(1);
    }
    for (mistyped, cause) in
        [("upload/ma=70%", "matches nothing"), ("images=lost", "matches nothing"), ("upload", "PATTERN=")]
    {
        out.command(&format!("compare old new --accept {mistyped}")).exits(2).says(cause);
    }
    let far_worse_at_one_size = Invented::new().slowed(MAP, ALL, 1.5).slowed(MAP, Bytes::mib(16), 2.0);
    against_plain(far_worse_at_one_size).command("compare old new --accept upload/map=70%").exits(1);
}

#[test]
fn a_mistyped_pattern_stops_a_gate_before_it_measures() {
    let out = Scratch::new();
    Invented::new().store(&out, "old");
    for command in ["run --baseline old", "ab --suite quick"] {
        out.on_test_driver("", &format!("{command} --accept uplaod=5")).exits(2).says("matches nothing");
    }
    assert_eq!(out.runs().len(), 1);
}

#[test]
fn more_cpu_time_and_stalls_are_regressions_at_the_same_speed() {
    let out = against_plain(Invented::new().using_cores(MAP, 2.0).stalling("upload/read-write/none/in-place"));
    out.command("compare old new")
        .exits(1)
        .says(&format!("{MAP}, 4 KiB-16 MiB: "))
        .says("more CPU time")
        .says("stalls");
    let verdict = out.command("compare old new --format json").exits(1).json();
    assert_eq!(fields(&verdict["slower"], "measure"), ["cpu", "stall"]);
    out.command("compare new old").exits(0);
    // The same CPU time, spread over two cores.
    against_plain(Invented::new().slowed(MAP, ALL, 0.5).using_cores(MAP, 2.0)).command("compare old new").exits(0);
}

#[test]
fn cpu_times_that_the_cores_could_not_give_are_not_judged() {
    let on_two_cores = || Invented::new().with(|run| run.setup.machine.cpus = Some("0-1".into()));
    pair(on_two_cores(), on_two_cores().using_cores(MAP, 2.0)).command("compare old new").exits(1);
    let out = pair(on_two_cores(), on_two_cores().using_cores(MAP, 31.0));
    out.command("compare old new").exits(0).says("CPU time was not judged");
}

#[test]
fn a_slower_launch_is_said_once_and_hides_no_other_slowdown() {
    let launching = |added| standard().delayed(added, |series| !series.is_control() && series.job != Job::MapCall);
    let out = pair(standard(), launching(20e-6).slowed(KERNEL, ALL, 1.5));
    let text = out.command("compare old new").exits(1).stdout;
    let slower =
        text.lines().skip_while(|line| *line != "Slower").skip(1).take_while(|line| !line.is_empty()).collect_vec();
    assert_eq!(slower.len(), 3, "{text}");
    assert!(
        slower[..2].iter().any(|line| line.contains(KERNEL)) && slower[2].contains("launch also explains"),
        "{text}"
    );
    pair(standard(), launching(20e-6)).command("compare old new --accept launch=150%").exits(0);
}

#[test]
fn several_recordings_of_ab_are_judged_as_pairs() {
    let out = Scratch::new();
    // The machine is another for each recording, which only pairs can take out.
    for (index, machine) in [1.0, 3.0].into_iter().enumerate() {
        for (side, partner, factor) in [("old", "new", 1.0), ("new", "old", 1.1)] {
            let run = Invented::new().slowed("upload", ALL, machine).slowed(MAP, MIB, factor);
            run.with(|run| (run.label, run.partner) = (Some(side.into()), Some(format!("{partner}{index}"))))
                .store(&out, &format!("{side}{index}"));
        }
    }
    let verdict = out.command("compare old new --format json").exits(1).json();
    assert_eq!((&verdict["unit"], fields(&verdict["slower"], "series")), (&json!("pair"), vec![json!(MAP)]));
}

#[test]
fn history_goes_on_across_a_change_of_method_and_marks_the_break() {
    const REVISED: &str = "download/map/alloc-host-ptr/in-place";
    let out = Scratch::new();
    for index in 0..6 {
        let later = Invented::new().slowed(MAP, MIB, 1.5).slowed(REVISED, ALL, 2.0);
        let later = later.with(|run| run.revisions = [(REVISED.parse().unwrap(), 2)].into());
        let run = if index < 3 { Invented::new().with(|run| run.setup.device.svm_fine = true) } else { later };
        run.store(&out, &format!("run{index}"));
    }
    out.command("history").exits(0).says(&format!("At run3, clbandwidth changed how it measures {REVISED}."));
    let device = &out.command("history --format json").exits(0).json()["devices"][0];
    assert_eq!(device["breaks"], json!([{ "run": "run3", "series": [REVISED] }]));
    assert_eq!(fields(&device["steps"], "run"), ["run3"]);
    assert_eq!(fields(&device["steps"][0]["changes"], "series"), [MAP]);
    assert_eq!(fields(&device["steps"][0]["lost_features"], "name"), ["svm-fine"]);
}

#[test]
fn an_accepted_launch_does_not_lift_the_limit_of_another_pattern() {
    let slower = standard().delayed(20e-6, |series| !series.is_control() && series.job != Job::MapCall);
    pair(standard(), slower).command("compare old new --accept launch=150%,upload/map=5%").exits(1).says("upload/map");
}

#[test]
fn two_names_for_one_run_are_refused() {
    pair(Invented::new(), Invented::new()).command("compare new latest").exits(2).says("the same runs");
}

#[test]
fn wrong_data_in_far_more_rounds_is_a_regression() {
    let wrong_in =
        |rounds| (1..=rounds).fold(Invented::new(), |run, round| run.failing_in_round(round, MAP, "wrong-data,,,,,"));
    let narrowed = "compare old new --job upload --method map";
    pair(wrong_in(1), wrong_in(9)).command(narrowed).exits(1).says("Broken");
    pair(wrong_in(1), wrong_in(2)).command(narrowed).exits(0);
}

#[test]
fn cases_that_no_longer_fit_are_lost_only_if_the_device_offers_less_memory() {
    let offering = |mib| Invented::new().with(|run| run.setup.device.largest_buffer = Bytes::mib(mib));
    let short = |mib| offering(mib).failing("upload", Bytes::mib(16), "no-memory,,,,,");
    pair(offering(64), short(8)).command("compare old new").exits(1).says("Lost");
    pair(offering(64), short(64)).command("compare old new").exits(0);
}

#[test]
fn a_series_that_is_no_longer_measured_can_be_accepted_as_lost() {
    let out =
        pair(Invented::new(), Invented::new().with(|run| run.cases.retain(|case| case.series.job != Job::Upload)));
    out.command("compare old new").exits(3);
    out.command("compare old new --accept upload=lost").exits(0);
}

#[test]
fn a_run_without_a_baseline_has_no_verdict_to_format() {
    Scratch::new().command("run --format junit").exits(2).says("need --baseline");
}
