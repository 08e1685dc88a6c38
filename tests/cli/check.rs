//! `check` passes on sound drivers, and each check fires on the fault that it is for.

use std::process::Command;

use crate::support::{Exits, Printed, Scratch};

/// The checks with this status, by name.
pub fn with_status(printed: &Printed, status: &str) -> Vec<String> {
    let report = printed.json();
    let checks = report["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["status"] == status).map(|check| check["name"].as_str().unwrap().into()).collect()
}

fn on_two_devices(mut command: Command, code: i32) -> Printed {
    command.env("POCL_DEVICES", "pthread pthread").exits(code)
}

/// Exactly these checks fail under the rules.
#[track_caller]
fn fails(rules: &str, expected: &[&str]) -> Printed {
    let printed = on_two_devices(Scratch::new().on_test_driver(rules, "check --soak 0 --json"), 1);
    assert_eq!(with_status(&printed, "fail"), expected, "{}", printed.stdout);
    printed
}

const QUEUES: [&str; 4] = ["queue-in-order", "queue-profiling", "queue-out-of-order", "queue-out-of-order-profiling"];

#[test]
fn pocl_passes_with_a_line_for_each_check() {
    let printed = Scratch::new().on_pocl("check --soak 0").exits(0);
    printed.says(" 0 failed");
    let line = |name: &str| printed.stdout.lines().find(|line| line.contains(name)).unwrap();
    assert!(line(" buffer ").starts_with("pass"));
    assert!(line("two-devices").starts_with("not supported") && line("two-devices").contains("one device"));
}

#[test]
fn pocl_passes_with_two_devices() {
    let printed = on_two_devices(Scratch::new().on_pocl("check --soak 0 --json --device 1"), 0);
    assert!(with_status(&printed, "pass").contains(&"two-devices".into()));
}

#[test]
fn every_check_passes_on_a_strict_driver_of_each_mali_generation() {
    for identity in ["t860", "g6p0", "g13p0"] {
        let command = Scratch::new();
        let printed = on_two_devices(
            command.on_test_driver(&format!("strict; identity={identity}"), "check --soak 0.2 --json"),
            0,
        );
        assert_eq!(with_status(&printed, "pass").len(), printed.json()["checks"].as_array().unwrap().len());
    }
}

#[test]
fn a_mismatch_gives_index_expected_and_actual() {
    let expected = [&["buffer", "two-devices"], &QUEUES[..]].concat();
    fails("corrupt in=clEnqueueWriteBuffer", &expected).says("at index 8, expected 24, actual ");
}

#[test]
fn a_write_that_drops_its_last_byte_fails_although_that_byte_is_zero() {
    let printed = Scratch::new().on_test_driver("drop-last-byte in=clEnqueueWriteBuffer", "check --soak 0").exits(1);
    printed.says("FAIL           buffer").says("at index 15");
}

#[test]
fn each_step_before_a_mapped_read_is_checked() {
    for place in ["CL_MEM_COPY_HOST_PTR", "add", "clEnqueueMapBuffer"] {
        fails(&format!("lose in={place}"), &["map-read"]).says("read through a map");
    }
}

#[test]
fn a_lost_copy_fails_on_one_device_and_between_two() {
    fails("lose in=clEnqueueCopyBuffer", &["map-read", "two-devices"]);
}

#[test]
fn what_is_lost_at_unmap_is_missed() {
    fails("lose in=unmap-buffer", &["map-write"]);
    fails("lose in=unmap-image", &["map-image"]);
}

#[test]
fn a_wrong_row_pitch_fails() {
    fails("strict; wrong-row-pitch", &["map-image"]).says("row pitch");
}

#[test]
fn a_context_that_misreports_its_devices_fails() {
    let contexts = ["context-from-list", "context-from-type"];
    fails("wrong-device-count", &contexts).says("CL_CONTEXT_NUM_DEVICES is 3, and should be 2");
    fails("wrong-device-list", &contexts).says("CL_CONTEXT_DEVICES");
}

#[test]
fn the_error_callback_is_passed_on_to_the_user() {
    let printed = fails("error=-5 in=clCreateImage", &["map-image"]);
    let note = printed.json()["checks"][3]["note"].to_string();
    assert!(note.contains("CL_OUT_OF_RESOURCES") && note.contains("the driver says"), "{note}");
}

#[test]
fn a_silent_error_callback_is_named_but_allowed() {
    let printed = on_two_devices(Scratch::new().on_test_driver("no-callback", "check --soak 0 --json"), 0);
    assert_eq!(with_status(&printed, "not-supported"), ["context-callback"]);
}

#[test]
fn odd_reference_counts_are_only_warnings() {
    for (rules, seen) in [("count-from=5", "5 when new, 6 after"), ("stuck-count", "1 when new, 1 after")] {
        let printed = Scratch::new().on_test_driver(rules, "check --soak 0 --json").exits(0);
        assert_eq!(with_status(printed.says(seen), "warning"), ["context-references", "queue-references"]);
    }
}

#[test]
fn queue_properties_must_read_back() {
    fails("wrong-queue-properties", &QUEUES);
}

#[test]
fn a_refused_profiling_queue_is_a_missing_feature() {
    let out = Scratch::new();
    let printed = on_two_devices(out.on_test_driver("error=-35 in=profiling-queue", "check --soak 0 --json"), 0);
    let missing = ["queue-profiling", "queue-out-of-order-profiling", "profiling-times"];
    assert_eq!(with_status(&printed, "not-supported"), missing);
}

#[test]
fn profiling_times_must_run_forwards() {
    fails("zero-times", &["profiling-times"]);
    fails("reversed-times", &["profiling-times"]);
}

#[test]
fn leaked_buffers_show_in_counts_and_in_memory() {
    fails("leak in=clReleaseMemObject", &["leak-counts", "leak-memory"]);
}

#[test]
fn leaked_events_show_in_counts() {
    fails("leak in=clReleaseEvent", &["leak-counts"]);
}

#[test]
fn a_crash_costs_only_its_own_check() {
    fails("crash in=clEnqueueMapImage", &["map-image"]).says("SIGSEGV");
}

#[test]
fn a_hang_costs_only_its_own_check() {
    let out = Scratch::new();
    let printed = out.on_test_driver("hang in=clRetainContext", "check --soak 0 --json --timeout 10").exits(1);
    assert_eq!(with_status(printed.says("no answer within"), "fail"), ["context-references"]);
}
