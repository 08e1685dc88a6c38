//! Every series moves the right data on drivers that behave.

use itertools::Itertools;

use crate::support::{Exits, Scratch, expect_only};

/// The largest is split among threads by the tuned methods.
const EVERYTHING: &str = "run --suite full --sizes 1,64,400,1000003,9000000 --rounds 1";
const PICTURES: &str = ".*/(rect|image-.*)/.*";
const IMPORTS: &str = ".*/import-.*";

/// All is `ok` but what the device lacks, and pictures of a size that is no whole number of pixels.
fn expect_all_but(out: &Scratch, lacking: &[&str]) {
    out.expect_every_row();
    for row in out.rows() {
        let impossible = lacking.iter().any(|pattern| row.is(pattern)) || (row.is(PICTURES) && row.bytes % 4 != 0);
        assert_eq!(row.status, if impossible { "unsupported" } else { "ok" }, "{row:?}");
        assert_eq!(row.note.is_empty(), !impossible, "{row:?}");
    }
}

#[test]
fn every_series_passes_on_a_strict_device_with_its_own_memory() {
    let out = Scratch::new();
    out.fully_equipped("strict; import=1.0.0; android", EVERYTHING).exits(0);
    expect_all_but(&out, &[]);
}

#[test]
fn every_series_passes_on_pocl_with_two_devices() {
    let out = Scratch::new();
    out.on_pocl(EVERYTHING).env("POCL_DEVICES", "pthread pthread").exits(0);
    expect_all_but(&out, &[IMPORTS]);
}

#[test]
fn what_an_opencl_1_2_device_lacks_is_unsupported_with_the_reason() {
    let out = Scratch::new();
    let mut run = out.on_test_driver("strict; identity=t860", "run --suite full --sizes 4KiB --rounds 1");
    run.env("CLBANDWIDTH_DMA_HEAP", "no-such-heap").exits(0);
    expect_all_but(&out, &[".*/svm-.*", ".*/import-dma-buf/.*", ".*/import-hardware-buffer/.*", "cross-device/.*"]);
}

#[test]
fn imports_work_at_both_versions_of_the_extension() {
    for device in ["identity=g6p0; import=1.0.0", "identity=g13p0; import=1.1.0", "identity=t860"] {
        let out = Scratch::new();
        let run = "run --method import-host,import-dma-buf --sizes 1,4KiB,1000003 --rounds 1";
        out.fully_equipped(&format!("strict; {device}"), run).exits(0);
        expect_all_but(&out, &[]);
        assert_eq!(out.rows().iter().filter(|row| row.is(IMPORTS)).map(|row| row.series()).unique().count(), 10);
    }
}

#[test]
fn a_dma_heap_that_cannot_be_opened_is_named() {
    let out = Scratch::new();
    let mut run = out.on_test_driver("identity=g13p0", "run --method import-dma-buf --sizes 4KiB --rounds 1");
    run.env("CLBANDWIDTH_DMA_HEAP", "no-such-heap").exits(0).says("no-such-heap");
    expect_only(&out.summary(), IMPORTS, "unsupported");
}

#[test]
fn each_round_has_a_process_of_its_own() {
    let out = Scratch::new();
    out.on_test_driver("log=calls in=clEnqueueWriteBuffer", "run --suite quick --sizes 4KiB,8KiB --rounds 3").exits(0);
    let calls = std::fs::read_to_string(out.path().join("calls")).unwrap();
    assert_eq!(calls.lines().map(|line| line.split(' ').next()).unique().count(), 3);
}

#[test]
fn a_size_that_makes_no_usable_rectangle_is_unsupported() {
    let out = Scratch::new();
    out.on_pocl("run --job upload --method rect --sizes 67109036 --rounds 1").exits(0).says("unsupported");
}
