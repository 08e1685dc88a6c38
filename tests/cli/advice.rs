//! `advise`, and the advice that ends a run. The test driver's delays dwarf whatever a loaded machine adds.

use std::collections::BTreeMap;

use clbandwidth::{
    case::{Suite, Variant, revisions},
    units::Bytes,
};
use serde_json::{Value, json};

use crate::{
    invented::Invented,
    support::{Exits, Printed, Scratch, read_csv},
};

const UPLOADS: &str = "run --job upload --method read-write,map --flag none --variant end-to-end";
const SLOW_WRITES: &str = "delay=0.005 in=clEnqueueMapBuffer; \
    delay=0.06 in=clEnqueueWriteBuffer min=262144";

fn advice(out: &Scratch, options: &str) -> Vec<Value> {
    out.command(&format!("advise --json {options}")).exits(0).json().as_array().unwrap().clone()
}

#[test]
fn where_a_map_costs_a_copy_the_advice_is_read_write_and_says_that_the_map_copies() {
    let out = Scratch::new();
    let run = "run --job upload,map-call --method read-write,map --flag none --variant plain,end-to-end \
        --sizes 4KiB,8MiB --rounds 5";
    let rules = "maps-copy; gbps=0.25 in=clEnqueueMapBuffer; delay=0.001 in=clEnqueueMapBuffer";
    out.on_test_driver(rules, run).exits(0).says("the map copies");

    out.command("advise").exits(0).says("the map copies").says("clEnqueueWriteBuffer");
    out.command("advise --evidence").exits(0).says("the map copies").says("map/none takes");
    let [only] = advice(&out, "").try_into().unwrap();
    assert_eq!((&only["method"], &only["speedup"]), (&json!("read-write"), &json!(1.0)));
}

#[test]
fn where_writes_are_slow_above_a_size_the_advice_is_map_from_there_on() {
    let out = Scratch::new();
    out.on_test_driver(SLOW_WRITES, &format!("{UPLOADS} --sizes 32KiB..512KiB --rounds 5")).exits(0);

    let [small, large] = advice(&out, "").try_into().unwrap();
    assert_eq!((&small["method"], &small["from_bytes"]), (&json!("read-write"), &json!(32768)));
    assert_eq!((&large["method"], &large["to_bytes"]), (&json!("map"), &json!(524288)));
    assert!((131072..=524288).contains(&large["from_bytes"].as_u64().unwrap()), "{large}");
    assert!(large["speedup"].as_f64().unwrap() > 1.5 && large["tied_with"] == json!([]), "{large}");
    assert_eq!(small["to_bytes"].as_u64().unwrap() + 1, large["from_bytes"]);
    for key in ["cores", "flag", "from_bytes", "job", "method", "speedup", "tied_with", "to_bytes", "variant"] {
        assert!(large.get(key).is_some(), "{key} is not in {large}");
    }

    let [frame] = advice(&out, "--size 640x480:nv12").try_into().unwrap();
    assert_eq!((&frame["method"], &frame["from_bytes"]), (&json!("map"), &json!(460800)));
    let inside = out.command("advise --size 640x480:nv12").exits(0);
    assert!(!inside.says(" ms ").all().contains("outside"));
    out.command("advise --size 1920x1080:NV12").exits(0).says("lies outside what was measured").says("--sizes 3110400");
}

#[test]
fn a_series_that_gave_wrong_data_at_one_size_is_advised_at_none() {
    let out = Scratch::new();
    let rules = "delay=0.01 in=clEnqueueMapBuffer; drop-last-byte in=clEnqueueWriteBuffer min=65536 max=65536";
    out.on_test_driver(rules, &format!("{UPLOADS} --sizes 4KiB,64KiB --rounds 1"))
        .exits(1)
        .says("wrong-data: upload/read-write/none/end-to-end at 64 KiB");
    let [only] = advice(&out, "").try_into().unwrap();
    assert_eq!((&only["method"], &only["from_bytes"], &only["tied_with"]), (&json!("map"), &json!(4096), &json!([])));
}

#[test]
fn a_run_ends_on_one_screen_and_the_evidence_is_a_flag_away() {
    let out = Scratch::new();
    let run = out.on_pocl("run --sizes 4KiB,64KiB --rounds 1").exits(0);
    for printed in [run, out.command("advise").exits(0)] {
        printed.says("CPU device").says("in your own array").says("zero-copy").says("clbandwidth frame");
    }
    assert!(out.on_pocl("run --suite quick --sizes 4KiB --rounds 1").exits(0).stdout.lines().count() <= 30);

    let first = out.runs()[0].display().to_string();
    let evidence = out.command(&format!("advise {first} --evidence")).exits(0);
    evidence.says("upload, own array").says("download, in place").says("copy/alloc-host-ptr");
    evidence.says("A new buffer for each frame").says("Fixed cost").says(" µs").says("GB/s");
    out.command(&format!("advise {first} --job on-device")).exits(0).says("over clEnqueueCopyBuffer");
    out.command(&format!("advise {first} --job duplex")).exits(2).says("no case of that job and variant");

    let summary = read_csv::<BTreeMap<String, String>>(&out.runs()[0].join("summary.csv"));
    for row in summary.iter().filter(|row| row["status"] == "ok") {
        assert!(row["transfers"].parse::<u32>().unwrap() >= 3, "{row:?}");
        assert!(row["page_faults"].parse::<f64>().unwrap() >= 0.0, "{row:?}");
    }
}

#[test]
fn on_a_device_that_can_import_the_advice_names_a_command_that_measures_it() {
    let out = Scratch::new();
    let run = out.on_test_driver("identity=g13p0", &format!("{UPLOADS} --sizes 4KiB --rounds 1")).exits(0);
    let hint = run.stdout.lines().find(|line| line.contains("clImportMemoryARM")).unwrap();
    let (_, command) = hint.split_once("clbandwidth ").unwrap();

    let out = Scratch::new();
    let run = out.on_test_driver("identity=g13p0", &format!("{command} --sizes 4KiB --rounds 1")).exits(0);
    assert!(out.rows().iter().any(|row| row.series() == "upload/import-host/none/in-place" && row.status == "ok"));
    assert!(!run.stdout.contains(hint));
}

const FRAME: &str = "--upload 1080p:nv12 --download 640x640x3:f32";

/// The standard suite, as measured today, on a device without imports.
fn standard() -> Invented {
    Invented::new().suite(Suite::Standard).with(|environment| {
        environment.revisions = revisions();
        environment.cases.retain(|case| case.series.method.facts().needs.is_none());
    })
}

fn stored(run: Invented) -> Scratch {
    let out = Scratch::new();
    run.store(&out, "run");
    out
}

#[track_caller]
fn expect_one_screen(printed: &Printed) {
    let lines = || printed.stdout.lines();
    assert!(lines().count() <= 24 && lines().all(|line| line.chars().count() <= 100), "{}", printed.stdout);
}

#[test]
fn wrapping_the_array_is_advised_where_it_beats_every_kept_buffer() {
    let out = stored(standard().slowed("upload/create/use-host-ptr", Bytes::mib(4), 0.4));
    let [large] = advice(&out, "--upload 8MiB --variant end-to-end").try_into().unwrap();
    assert_eq!((&large["method"], &large["flag"]), (&json!("create"), &json!("use-host-ptr")));
    assert_eq!(large["variant"], "end-to-end");
    let ratio = large["baseline_seconds"].as_f64().unwrap() / large["seconds"].as_f64().unwrap();
    assert!((2.4..2.6).contains(&ratio), "{large}");
    assert_eq!(advice(&out, "--upload 1MiB")[0]["method"], "read-write");
    out.command("advise --upload 8MiB --code").exits(0).says("#define UPLOAD_FLAG CL_MEM_USE_HOST_PTR");
}

#[test]
fn a_frame_is_answered_on_one_screen_with_the_calls_and_the_milliseconds() {
    let out = stored(standard().slowed("upload/map/alloc-host-ptr", Bytes(0), 0.5));
    let printed = out.command(&format!("advise {FRAME}")).exits(0);
    expect_one_screen(&printed);
    let upload = printed.stdout.lines().find(|line| line.contains("clEnqueueMapBuffer")).unwrap();
    assert!(upload.contains("CL_MEM_ALLOC_HOST_PTR"), "{upload}");
    // The time, the time saved and the CPU time saved are each half of 20 µs and 3.11 MB at 10 GB/s.
    let times: Vec<f64> = upload.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    assert!(times.len() == 3 && times.iter().all(|ms| (0.155..0.176).contains(ms)), "{upload}");
    printed.says("clEnqueueReadBuffer").says("tied with map, copy").says("a frame");

    let markdown = out.command(&format!("advise {FRAME} --format markdown")).exits(0);
    markdown.says("| upload | clEnqueueMapBuffer, CL_MEM_ALLOC_HOST_PTR | 0.1").says("| --- |");
    assert_eq!(out.command("advise --format json").exits(0).json(), json!(advice(&out, "")));
    out.command("advise --help").exits(0).says("round-trip").says("scalar");
}

#[test]
fn the_published_runs_are_answered_on_one_screen_and_ties_go_to_the_simplest() {
    let published = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/results/published")).unwrap();
    let out = Scratch::new();
    let runs = published.map(|entry| entry.unwrap().path()).filter(|run| run.join("rounds.csv").exists());
    for run in runs.map(|run| format!("'{}'", run.display())) {
        expect_one_screen(&out.command(&format!("advise {run} {FRAME}")).exits(0));
        for item in advice(&out, &run).iter().filter(|item| item["method"] != "read-write") {
            assert!(item["speedup"].as_f64().unwrap() > 1.0, "{item}");
            assert!(!item["tied_with"].to_string().contains("/read-write/none/end-to-end"), "{item}");
        }
    }
}

#[test]
fn a_gain_over_an_older_runs_non_blocking_read_is_only_an_upper_bound() {
    let faster = || standard().slowed("download/map/none", Bytes(0), 0.5);
    let (new, old) = (stored(faster()), stored(faster().with(|environment| environment.revisions.clear())));
    for (out, is_bound) in [(new, false), (old, true)] {
        assert_eq!(advice(&out, "--download 4MiB")[0]["gain_is_upper_bound"], is_bound);
        assert_eq!(out.command("advise --download 4MiB").exits(0).stdout.contains("≤0.2"), is_bound);
    }
}

#[test]
fn where_the_baseline_gave_wrong_data_the_fault_comes_first_and_no_gain_is_quoted() {
    let out = stored(standard().failing("upload/read-write/none", Bytes::mib(16), "wrong-data,,,,,at offset 7"));
    let text = out.command("advise --upload 1MiB").exits(0).says("no gain over it is quoted").stdout.clone();
    assert!(text.find("wrong-data").unwrap() < text.find("What to use").unwrap(), "{text}");
    for item in advice(&out, "--upload 1MiB") {
        assert_eq!((&item["speedup"], &item["baseline_seconds"]), (&Value::Null, &Value::Null));
    }
}

#[test]
fn too_noisy_to_tell_is_not_called_a_tie_and_says_what_to_run() {
    let one_round = standard().with(|environment| {
        environment.rounds = 1;
        environment.cases.retain(|case| case.size == Bytes::mib(1));
    });
    let noisy = stored(one_round).command("advise --upload 1MiB").exits(0);
    noisy.says("too noisy to tell from map").says("clbandwidth run --rounds 10 --sizes 1048576");
    assert!(!noisy.stdout.contains("tied"), "{}", noisy.stdout);
    assert!(!stored(standard()).command("advise --upload 1MiB").exits(0).says("tied with").stdout.contains("noisy"));
}

#[test]
fn in_place_advice_says_so_where_no_ordinary_loop_was_measured() {
    let run = standard().slowed("upload/map/none", Bytes(0), 0.5);
    let out = stored(run.with(|environment| environment.cases.retain(|case| case.series.variant != Variant::Scalar)));
    out.command("advise --upload 4MiB").exits(0).says("an ordinary loop may be far slower");
}

#[test]
fn a_pinned_array_competes_as_a_way_to_work_in_place() {
    let out = stored(standard().slowed("download/read-write/none/pinned-in-place", Bytes(0), 0.5));
    let [item] = advice(&out, "--download 4MiB --variant in-place").try_into().unwrap();
    assert_eq!(item["series"], "download/read-write/none/pinned-in-place");
    out.command("advise --download 4MiB").exits(0).says("clEnqueueReadBuffer with a pinned array");
}

#[test]
fn an_uncached_mapping_is_not_advised_for_working_in_place() {
    let run = "run --job download --method read-write,map --flag none --variant in-place,scalar \
        --sizes 256KiB,512KiB --rounds 5";
    for (uncached, method) in [("", "map"), ("uncached=300", "read-write")] {
        let out = Scratch::new();
        let printed = out.on_test_driver(&format!("delay=0.004 in=clEnqueueReadBuffer; {uncached}"), run).exits(0);
        assert_eq!(printed.stdout.contains("An ordinary loop"), method != "map", "{}", printed.stdout);
        let [item] = advice(&out, "").try_into().unwrap();
        assert_eq!((&item["method"], &item["holds_for_ordinary_loop"]), (&json!(method), &json!(true)));
    }
}

#[test]
fn with_an_rk3588s_map_times_zero_copy_is_decided() {
    let run = "run --job map-call --sizes 64KiB,8MiB --rounds 8";
    for (board, verdict) in [("rk3588", "yes, nothing is copied"), ("rk3588=copying", "no, the map copies")] {
        let out = Scratch::new();
        let printed = out.on_test_driver(board, run).exits(0).stdout.replace('\n', " ");
        assert!(printed.contains("With flag none, alloc-host-ptr") && !printed.contains("cannot tell"), "{printed}");
        assert!(printed.contains(verdict), "{printed}");
        assert_eq!(printed.contains("nothing is copied"), board == "rk3588", "{printed}");
    }
}
