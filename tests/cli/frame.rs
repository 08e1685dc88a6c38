//! `frame`. The test driver's delays are many times what a loaded machine adds.

use std::{collections::BTreeSet, fs};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{BINARY, Background, Exits, Scratch, eventually, read_csv};

/// A loaded machine must not pass for a hang.
const SMALL: &str = "frame --upload 64KiB --download 64KiB --timeout 60";
const PLAIN: &str = "read-write/none";

/// A row of `frames.csv`, read without the product's help.
#[derive(Debug, Deserialize)]
struct Row {
    stage: String,
    upload: String,
    download: String,
    buffers: u64,
    status: String,
    wait_seconds: Option<f64>,
    latency_seconds: Option<f64>,
    late: Option<u8>,
    note: String,
}

fn rows(scratch: &Scratch) -> Vec<Row> {
    read_csv(&scratch.run().join("frames.csv"))
}

fn paced_rows(scratch: &Scratch, design: &Value) -> Vec<Row> {
    let is_its = |row: &Row| {
        design["upload"] == row.upload && design["download"] == row.download && design["buffers"] == row.buffers
    };
    rows(scratch).into_iter().filter(|row| row.stage == "paced" && is_its(row)).collect()
}

fn designs(answer: &Value) -> &[Value] {
    answer["designs"].as_array().unwrap()
}

fn plain(answer: &Value) -> &Value {
    let is_plain = |design: &&Value| design["upload"] == PLAIN && design["download"] == PLAIN && design["buffers"] == 1;
    designs(answer).iter().find(is_plain).unwrap()
}

fn number(design: &Value, field: &str) -> f64 {
    design[field].as_f64().unwrap_or_else(|| panic!("no {field} in {design}"))
}

#[test]
fn the_figures_are_those_of_the_stored_frames_and_the_work_is_on_the_clock() {
    let scratch = Scratch::new();
    let gpu = scratch.path().join("machine/sys/class/devfreq/fb000000.gpu");
    fs::create_dir_all(&gpu).unwrap();
    fs::write(gpu.join("cur_freq"), "300000000\n").unwrap();
    let arguments =
        "frame --upload 64KiB,1001 --download 4KiB,4KiB --kernel-ms 2 --host-ms 2 --fps 50 --seconds 3 --json";
    let mut command = scratch.on_pocl(arguments);
    let answer = command.args(["--timeout", "60", "--worker", &format!("env {BINARY}")]).exits(0).json();

    assert!(designs(&answer).len() > 1 && plain(&answer)["p99_seconds"].is_null(), "{answer}");
    for design in designs(&answer) {
        let rows = paced_rows(&scratch, design);
        let latencies = rows.iter().map(|row| row.latency_seconds.unwrap()).sorted_by(f64::total_cmp).collect_vec();
        assert_eq!(design["frames"], rows.len());
        assert_eq!(design["late"], rows.iter().filter(|row| row.late == Some(1)).count());
        assert_eq!(design["late"], latencies.iter().filter(|&&latency| latency > 0.02).count());
        assert_eq!(design["p50_seconds"], latencies[(rows.len() - 1) / 2]);
        assert_eq!(design["worst_seconds"], latencies[rows.len() - 1]);
        assert_eq!(design["clocks_mhz"]["gpu"], 300);
    }
    let work = &scratch.environment()["workload"];
    assert!(number(work, "kernel_steps") > 0.0 && number(work, "host_steps") > 0.0, "{work}");
    let best = &designs(&answer)[0];
    assert!(number(best, "cpu_seconds") > 0.002 && number(best, "most_fps") < 500.0, "{best}");
}

#[test]
fn every_way_keeps_the_rules_of_a_strict_driver_wherever_the_data_is() {
    for (place, only_here) in
        [("array", "create/use-host-ptr"), ("in-place", "import-hardware-buffer/none"), ("dma-buf", "staged/none")]
    {
        let scratch = Scratch::new();
        let arguments = format!("frame --upload 2100001,77 --download 2100001,77 --source {place} --sink {place}");
        let mut command = scratch.fully_equipped("strict; identity=g13p0; android", &arguments);
        // No design holds this rate, so more sets of buffers are tried too.
        command.args(["--fps", "5000", "--seconds", "2", "--timeout", "60"]).exits(0).says("No design holds 5000 fps");
        let rows = rows(&scratch);
        assert!(rows.iter().all(|row| row.status == "ok"), "{place}: {:?}", rows.iter().find(|row| row.status != "ok"));
        let ways = |way: fn(&Row) -> &str| rows.iter().map(way).collect::<BTreeSet<_>>();
        for ways in [ways(|row| &row.upload), ways(|row| &row.download)] {
            assert!(
                [PLAIN, "import-dma-buf/none", only_here].iter().all(|way| ways.contains(way)),
                "{place}: {ways:?}"
            );
        }
        assert!(rows.iter().any(|row| row.buffers > 1));
    }
}

#[test]
fn a_stall_shows_in_p99_and_in_the_frames_behind_it_but_not_in_p50() {
    let scratch = Scratch::new();
    let stalls = "delay=0.03 in=clEnqueueWriteBuffer every=25";
    let answer = scratch.on_test_driver(stalls, &format!("{SMALL} --fps 100 --seconds 5 --json")).exits(0).json();
    let plain = plain(&answer);
    assert!(number(plain, "p99_seconds") >= 0.03 && number(plain, "p50_seconds") < 0.02, "{plain}");
    let rows = paced_rows(&scratch, plain);
    let waited = |row: &&Row| row.wait_seconds.unwrap() > 0.01 && row.late == Some(1);
    assert!(rows.iter().filter(waited).count() >= rows.len() / 50, "{rows:?}");
}

#[test]
fn slow_maps_and_slow_writes_are_each_avoided() {
    let best = |rules| {
        let arguments = format!("{SMALL} --source in-place --sink in-place --fps 20 --seconds 3 --json");
        let answer = Scratch::new().on_test_driver(rules, &arguments).exits(0).json();
        ["upload", "download"].map(|direction| designs(&answer)[0][direction].as_str().unwrap().to_owned())
    };
    let ways = best("delay=0.02 in=clEnqueueMapBuffer");
    assert!(ways.iter().all(|way| way.starts_with("read-write/")), "{ways:?}");
    let [upload, _] = best("delay=0.02 in=clEnqueueWriteBuffer");
    assert!(!upload.starts_with("read-write/"), "{upload}");
}

#[test]
fn two_sets_of_buffers_are_advised_only_where_transfers_and_kernels_overlap() {
    let answer = |background: &str| {
        let rules = format!("background={background}; busy=0.04 in=clEnqueueWriteBuffer,clEnqueueMapBuffer,consume");
        let arguments = "frame --upload 64KiB --source in-place --fps 16 --seconds 6 --timeout 60 --json";
        Scratch::new().on_test_driver(&rules, arguments).exits(0).json()
    };
    let overlapping = answer("overlap");
    let holding = designs(&overlapping).iter().map(|design| (design["buffers"] != 1, design["holds_rate"] == true));
    assert_eq!(holding.collect_vec(), [(true, true), (false, false)], "{overlapping}");

    let serial = answer("serial");
    assert_eq!(designs(&serial)[0]["buffers"], 1, "{serial}");
    let conclusion = serial["conclusion"].as_str().unwrap();
    assert!(
        conclusion.starts_with("No design holds 16 fps") && conclusion.contains("the upload takes"),
        "{conclusion}"
    );
}

#[test]
fn wrong_data_a_crash_and_a_hang_each_cost_only_their_designs() {
    let scratch = Scratch::new();
    scratch.with_kernels_compiled();
    let rules = "stale-line in=unmap-invalidate+alloc-host-ptr; crash in=clEnqueueWriteBuffer+use-host-ptr; \
                 hang in=clEnqueueReadBuffer+use-host-ptr";
    let arguments = "frame --upload 64KiB --download 64KiB --fps 50 --seconds 2 --timeout 3 --json";
    let answer = scratch.on_test_driver(rules, arguments).exits(1).json();
    let failed = rows(&scratch).into_iter().filter(|row| !["ok", "unsupported"].contains(&&*row.status));
    let failed = failed.map(|row| format!("{}|{}|{}", row.upload, row.download, row.status)).sorted().collect_vec();
    let expected = [
        "copy/alloc-host-ptr||wrong-data",
        "map-parallel/alloc-host-ptr||wrong-data",
        "map/alloc-host-ptr||wrong-data",
        "read-write/use-host-ptr||crashed",
        "|read-write/use-host-ptr|timeout",
    ];
    assert_eq!(failed, expected);
    assert_eq!((answer["findings"].as_array().unwrap().len(), designs(&answer).len()), (5, 2));
    scratch.expect_no_orphans();
}

#[test]
fn one_stale_line_among_the_paced_frames_costs_its_design_its_figures() {
    for call in ["clEnqueueWriteBuffer", "clEnqueueReadBuffer"] {
        let scratch = Scratch::new();
        let arguments = "frame --upload 64KiB --download 64KiB --source in-place --sink in-place --fps 200 --seconds 3";
        let rules = format!("stale-line in={call} min=65536 nth=60");
        let answer = scratch.on_test_driver(&rules, arguments).args(["--timeout", "60", "--json"]).exits(1).json();
        let finding = &answer["findings"][0];
        let is_it = |design: &Value| ["upload", "download", "buffers"].iter().all(|key| design[key] == finding[key]);
        assert!(finding["status"] == "wrong-data" && !designs(&answer).iter().any(is_it), "{answer}");
        assert!(rows(&scratch).iter().any(|row| row.note.starts_with("at offset 327")), "{finding}");
    }
}

#[test]
fn a_baseline_passes_the_same_driver_and_finds_a_slower_one() {
    let scratch = Scratch::new();
    let taking = |seconds: f64| format!("lasts={seconds} in=consume");
    let arguments = format!("{SMALL} --host-ms 0.1 --fps 20 --budget 200 --seconds 3 --label old");
    scratch.on_test_driver(&taking(0.02), &arguments).exits(0);
    let work = scratch.environment()["workload"].clone();

    let again = "frame --baseline old --timeout 60";
    let same = scratch.on_test_driver(&taking(0.02), again).args(["--margin", "30", "--json"]).exits(0).json();
    assert_eq!(same["workload"], work);
    let slower = scratch.on_test_driver(&taking(0.08), again).args(["--format", "junit"]).exits(1);
    assert!(
        slower.stdout.contains("<failure") && slower.stdout.contains("frame/read-write/none/read-write/none/1/p50")
    );
    let spinning = format!("{}; burn=0.01 in=consume", taking(0.02));
    scratch.on_test_driver(&spinning, again).exits(1).says("CPU time from");
    scratch.on_test_driver("", again).args(["--accept", "frame/svm-fine=9%"]).exits(2).says("matches nothing");
}

#[test]
fn an_interrupted_run_keeps_its_frames() {
    let scratch = Scratch::new();
    let mut run = Background::start(&mut scratch.on_pocl(&format!("{SMALL} --fps 100 --seconds 6")));
    let text = || scratch.runs().first().and_then(|run| fs::read_to_string(run.join("frames.csv")).ok());
    eventually("frames are paced", || text().is_some_and(|text| text.matches(",paced,").count() > 2));
    run.signal_with_workers(libc::SIGINT);
    run.end();
    scratch.expect_no_orphans();
    scratch.command("report").exits(0).says("incomplete").says("p50");
}

#[test]
fn other_commands_take_a_run_of_frames_or_pass_it_by() {
    let scratch = Scratch::new();
    let sweep = "run --suite quick --sizes 4KiB --rounds 1 --label both";
    scratch.on_pocl(sweep).exits(0);
    let code = scratch.on_pocl(&format!("{SMALL} --fps 200 --seconds 1 --label both --code")).exits(0).stdout;
    let frames = scratch.runs().into_iter().find(|run| run.join("frames.csv").exists()).unwrap();
    let name = frames.file_name().unwrap().to_str().unwrap();

    fs::write(scratch.path().join("frames.c"), code).unwrap();
    scratch.program("cc", "-O2 -pthread frames.c -lOpenCL -o frames").exits(0);
    scratch.program(scratch.path().join("frames").to_str().unwrap(), "").exits(0).says("data: ok");

    let page = scratch.path().join("plots").join(name).join("index.html");
    fs::remove_file(&page).unwrap();
    scratch.command("report").exits(0).says(name);
    assert!(fs::read_to_string(page).unwrap().contains("Latency by percentile"));
    let exported = scratch.command("export --format bencher").exits(0).json();
    assert!(exported["frame/read-write/none/read-write/none/1/p50"]["latency"]["value"].as_f64().unwrap() > 0.0);
    let history = scratch.command("history").exits(0);
    assert!(history.says("64 KiB up, 64 KiB down, 200 fps").stderr.is_empty(), "{history:?}");

    scratch.command("advise").exits(0);
    assert!(!scratch.on_pocl(sweep).exits(0).all().contains(name));
    let compared = scratch.command("compare both latest").output().unwrap();
    assert_eq!(compared.status.code(), Some(3), "{compared:?}");
    for command in ["advise", "compare latest", "run --baseline", "run --resume", "pack"] {
        scratch.command(&format!("{command} {name}")).exits(2).says("is a run of `frame`");
    }
    scratch.command("frame --baseline").arg(&scratch.runs()[0]).exits(2).says("was not made by `clbandwidth frame`");
}

#[test]
fn what_cannot_be_measured_is_refused_before_anything_is_stored() {
    let scratch = Scratch::new();
    for (arguments, message) in [
        ("", "--upload, --download or both"),
        ("--upload 4k --fps 0", "--fps is 0"),
        ("--upload 4k --fps nan", "--fps is NaN"),
        ("--upload 4k --fps 0.1", "give --seconds 300 or more"),
        ("--upload 4k --seconds -1", "--seconds is -1"),
        ("--upload 4k --kernel-ms -4", "--kernel-ms is -4"),
        ("--upload 4k --budget 0", "--budget must be more than 0"),
        ("--upload 0", "less than one byte"),
        ("--upload 1GiB --max-memory 64MiB", "--max-memory"),
        ("--upload 4k --source dma-buf", "cannot open the DMA heap"),
        ("--upload 4k --baseline latest", "cannot be used with"),
    ] {
        scratch.on_pocl(&format!("frame {arguments}")).env("CLBANDWIDTH_DMA_HEAP", "missing").exits(2).says(message);
    }
    assert_eq!(scratch.runs().len(), 0);
}
