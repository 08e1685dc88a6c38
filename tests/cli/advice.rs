//! `advise`, and the advice that ends a run. The test driver's delays dwarf whatever a loaded machine adds.

use clbandwidth::{case::Suite, units::Bytes};
use serde_json::{Value, json};

use crate::{
    invented::Invented,
    support::{Exits, Scratch},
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

    out.command("advise").exits(0).says("the map copies").says("against clEnqueueWriteBuffer").says("x slower at");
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
    let keys: Vec<_> = large.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["cores", "flag", "from_bytes", "job", "method", "speedup", "tied_with", "to_bytes", "variant"]);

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
fn the_standard_series_answer_every_question_in_about_a_dozen_lines() {
    let out = Scratch::new();
    let run = out.on_pocl("run --sizes 4KiB,64KiB --rounds 1").exits(0);
    let advice = run.stdout.split("\n\n").find(|part| part.starts_with("What to use")).unwrap();
    assert!(advice.lines().count() <= 16, "{advice}");
    assert!(run.stdout.lines().count() <= 45, "{}", run.stdout);
    for printed in [run, out.command("advise").exits(0)] {
        printed.says("CPU device").says("upload, own array").says("download, in place");
        printed.says("against clEnqueueWriteBuffer").says("against clEnqueueReadBuffer");
        printed.says("against clEnqueueCopyBuffer").says("zero-copy").says("A new buffer for each frame");
    }
    out.command("advise --job on-device").exits(0).says("on-device, plain").says("Fixed cost").says(" µs");
    out.command("advise --job duplex").exits(2).says("no case of that job and variant");
}

#[test]
fn on_a_device_that_can_import_the_advice_names_a_command_that_measures_it() {
    let out = Scratch::new();
    let run = out.on_test_driver("identity=g13p0", &format!("{UPLOADS} --sizes 4KiB --rounds 1")).exits(0);
    let hint = run.stdout.lines().find(|line| line.contains("cl_arm_import_memory")).unwrap();
    let (_, command) = hint.split_once("clbandwidth ").unwrap();

    let out = Scratch::new();
    let run = out.on_test_driver("identity=g13p0", &format!("{command} --sizes 4KiB --rounds 1")).exits(0);
    assert!(out.rows().iter().any(|row| row.series() == "upload/import-host/none/in-place" && row.status == "ok"));
    assert!(!run.stdout.contains(hint));
}

#[test]
fn a_new_buffer_that_beats_every_reused_one_is_named() {
    let out = Scratch::new();
    let run = Invented::new().suite(Suite::Standard);
    run.slowed("upload/create/use-host-ptr", Bytes::mib(4), 0.4).store(&out, "run");
    out.command("advise").exits(0).says("faster still with create/use-host-ptr at 4-32 MiB (2.5x");
    assert!(!out.command("advise --size 1MiB").exits(0).stdout.contains("faster still"));
}
