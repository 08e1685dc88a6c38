//! An error, a crash or a hang costs only what it touched.

use std::fs;

use itertools::Itertools;

use crate::support::{Background, Exits, Scratch, eventually, expect_only};

const QUICK: &str = "run --suite quick --sizes 4KiB,8KiB --rounds 2";
const WRITERS: &str = "upload/read-write/.*";

#[test]
fn an_error_gives_the_call_its_name_the_case_and_a_remedy() {
    let out = Scratch::new();
    let printed = out.on_test_driver("error=-4 in=clEnqueueWriteBuffer", QUICK).exits(1);
    printed.says("clEnqueueWriteBuffer").says("CL_MEM_OBJECT_ALLOCATION_FAILURE");
    printed.says("upload/read-write/none/end-to-end").says("--max-memory");
    expect_only(&out.rows(), WRITERS, "failed");
}

#[test]
fn an_error_in_any_call_of_a_case_spoils_no_other_case() {
    let calls = "clCreateBuffer clCreateImage clSVMAlloc clImportMemoryARM clEnqueueNDRangeKernel clEnqueueMapBuffer \
                 clEnqueueUnmapMemObject clEnqueueSVMUnmap";
    let calls = calls.split_whitespace().zip((8192..).step_by(4096)).collect_vec();
    let rules = calls.iter().map(|(call, size)| format!("error=-5 in={call} min={size} max={size} every=3")).join(";");
    let run = format!("run --suite full --rounds 1 --sizes {}", calls.iter().map(|(_, size)| size).join(","));
    let out = Scratch::new();
    out.fully_equipped(&format!("strict; import=1.0.0; android; error=-5 in=clFinish every=97; {rules}"), &run)
        .exits(1);
    for row in out.rows().iter().filter(|row| row.status != "ok") {
        let named = ["CL_OUT_OF_RESOURCES", "clSVMAlloc returned NULL"].iter().any(|error| row.note.contains(error));
        assert!(row.status == "failed" && named, "{row:?}");
    }
}

#[test]
fn after_a_crash_or_an_abort_a_new_worker_goes_on() {
    for (fault, signal) in [("crash", "SIGSEGV"), ("abort", "SIGABRT")] {
        let out = Scratch::new();
        out.on_test_driver(&format!("{fault} in=clEnqueueWriteBuffer"), QUICK).exits(1).says("crashed").says(signal);
        out.expect_every_row();
        expect_only(&out.rows(), WRITERS, "crashed");
        out.expect_no_orphans();
    }
}

#[test]
fn a_series_that_keeps_hanging_is_not_waited_for_at_every_size_and_round() {
    let out = Scratch::new();
    let run = "run --method read-write --flag none --variant plain --sizes 4KiB..64KiB --rounds 2 --timeout 10";
    let rules = "log=hangs in=clEnqueueWriteBuffer; hang in=clEnqueueWriteBuffer";
    out.with_kernels_compiled().on_test_driver(rules, run).exits(1).says("timeout");
    out.expect_every_row();
    expect_only(&out.rows(), WRITERS, "timeout");
    assert_eq!(fs::read_to_string(out.path().join("hangs")).unwrap().lines().count(), 2);
    out.expect_no_orphans();
}

#[test]
fn one_bad_start_costs_one_case() {
    for (fault, status) in [("crash", "crashed"), ("abort", "crashed"), ("hang", "timeout"), ("error=-6", "failed")] {
        let out = Scratch::new();
        let (rules, run) = (format!("{fault} in=clCreateContext once=struck"), format!("{QUICK} --timeout 10"));
        out.with_kernels_compiled().on_test_driver(&rules, &run).exits(1).says("while opening the device");
        out.expect_every_row();
        let spoilt = out.summary().into_iter().map(|row| row.status).filter(|status| status != "ok");
        assert_eq!(spoilt.collect_vec(), [status]);
        out.expect_no_orphans();
    }
}

#[test]
fn a_driver_that_never_starts_is_given_up_with_the_cause() {
    for (rules, options, cause) in [
        ("crash in=start", "", "SIGSEGV"),
        ("hang in=start", "--timeout 1", "no answer"),
        ("error=-11 in=clBuildProgram", "", "CL_BUILD_PROGRAM_FAILURE"),
    ] {
        let out = Scratch::new();
        out.on_test_driver(rules, &format!("{QUICK} {options}")).exits(2).says(cause);
        out.expect_no_orphans();
    }
}

#[test]
fn a_crash_or_hang_at_exit_costs_nothing() {
    for fault in ["crash", "abort", "hang"] {
        let out = Scratch::new();
        out.on_test_driver(&format!("{fault} in=exit,clReleaseContext"), QUICK).exits(0);
        out.expect_every_row();
        out.expect_no_orphans();
    }
}

#[test]
fn a_banner_without_a_newline_disturbs_nothing() {
    let out = Scratch::new();
    assert!(!out.on_test_driver("banner", QUICK).exits(0).stdout.contains("banner"));
    out.expect_every_row();
}

#[test]
fn a_worker_that_hangs_in_the_driver_does_not_outlive_its_parent() {
    let out = Scratch::new();
    let mut run = Background::start(&mut out.on_test_driver("log=hangs in=clFinish; hang in=clFinish", QUICK));
    eventually("the driver hangs", || out.path().join("hangs").exists());
    assert!(out.processes().len() > 1);
    run.signal(libc::SIGKILL);
    run.end();
    out.expect_no_orphans();
}
