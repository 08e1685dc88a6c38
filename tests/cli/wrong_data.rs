//! A driver that loses data is caught, in just the series that it touches.

use itertools::Itertools;

use crate::support::{Exits, Scratch, expect_only};

const WRITERS: &str = "(upload|round-trip|duplex)/(read-write|staged)/.*";
const READERS: &str = "(download|round-trip|duplex)/(read-write|staged)/.*";
const MAP_WRITERS: &str = "(upload|round-trip)/(map|map-parallel|copy)/.*|upload/image-copy/.*";
const MAP_READERS: &str = "(download|round-trip|map-call)/(map|map-parallel|copy)/.*|download/image-copy/.*";

/// Runs the full suite once, with each fault at a size of its own, and checks that it spoils just its series.
fn expect_caught(faults: &[(&str, &str)]) {
    let sizes = (0..faults.len() as u64).map(|index| 8192 + 256 * index).collect_vec();
    let rules = faults.iter().zip(&sizes).map(|((rule, _), size)| format!("{rule} min={size} max={size}")).join(";");
    let out = Scratch::new();
    let run = format!("run --suite full --rounds 1 --sizes {}", sizes.iter().join(","));
    out.fully_equipped(&format!("import=1.0.0; android; {rules}"), &run).exits(1).says("wrong-data");
    for rows in [out.rows(), out.summary()] {
        for ((_, series), &size) in faults.iter().zip(&sizes) {
            expect_only(rows.iter().filter(|row| row.bytes == size), series, "wrong-data");
        }
    }
}

#[test]
fn damaged_reads_and_writes_are_caught() {
    expect_caught(&[
        ("drop-last-byte in=clEnqueueWriteBuffer", WRITERS),
        ("drop-last-byte in=clEnqueueReadBuffer", READERS),
        ("corrupt in=clEnqueueWriteBuffer", WRITERS),
        ("corrupt in=clEnqueueReadBuffer", READERS),
        ("lose every=2 in=clEnqueueWriteBuffer", WRITERS),
        ("lose every=2 in=clEnqueueReadBuffer", READERS),
    ]);
}

#[test]
fn damaged_maps_are_caught() {
    expect_caught(&[
        ("lose in=unmap-buffer", MAP_WRITERS),
        ("corrupt in=unmap-buffer", MAP_WRITERS),
        ("lose in=clEnqueueMapBuffer", MAP_READERS),
        ("corrupt in=clEnqueueMapBuffer", MAP_READERS),
    ]);
}

#[test]
fn every_other_method_is_caught_when_its_data_is_lost() {
    for effect in ["lose", "corrupt"] {
        let calls = [
            ("clEnqueueCopyBuffer", ".*/copy/.*|on-device/kernel/.*"),
            ("clEnqueueFillBuffer", "on-device/fill/.*"),
            ("CL_MEM_COPY_HOST_PTR", "upload/create/copy-host-ptr/fresh"),
            ("CL_MEM_USE_HOST_PTR", "upload/create/use-host-ptr/fresh"),
            ("clEnqueueWriteBufferRect,clEnqueueReadBufferRect", ".*/rect/.*"),
            ("clEnqueueWriteImage,clEnqueueReadImage", ".*/image-read-write/.*"),
            ("unmap-image,clEnqueueMapImage", ".*/image-map/.*"),
            ("clEnqueueCopyBufferToImage", "(upload|on-device)/image-copy/.*"),
            ("clEnqueueCopyImageToBuffer", "(download|on-device)/image-copy/.*"),
            ("clEnqueueSVMUnmap,clEnqueueSVMMap", ".*/svm-coarse/.*"),
        ];
        let rules = calls.map(|(call, _)| format!("{effect} in={call}"));
        expect_caught(&rules.iter().zip(calls).map(|(rule, (_, series))| (rule.as_str(), series)).collect_vec());
    }
}

#[test]
fn memory_that_is_not_really_shared_and_kernels_that_do_nothing_are_caught() {
    expect_caught(&[
        // A dma-buf is whole pages, as only the first size is.
        ("lose in=clImportMemoryARM", ".*/import-.*"),
        ("lose in=AHardwareBuffer_lock,AHardwareBuffer_unlock", ".*/import-hardware-buffer/.*"),
        ("lose in=clSVMAlloc", ".*/svm-fine/.*"),
        ("lose in=invert", "round-trip/.*"),
    ]);
    expect_caught(&[("lose in=DMA_BUF_IOCTL_SYNC", ".*/import-dma-buf/.*")]);
}

#[test]
fn chunks_that_threads_move_are_checked_too() {
    let out = Scratch::new();
    let rules = "corrupt in=clEnqueueWriteBuffer,clEnqueueReadBuffer,unmap-buffer,clEnqueueMapBuffer min=2048";
    out.on_test_driver(rules, "run --method staged,map-parallel --sizes 9000000 --rounds 1").exits(1);
    expect_only(&out.summary(), ".*/(staged|map-parallel)/.*", "wrong-data");
}

#[test]
fn a_copy_kernel_that_does_nothing_is_caught_on_a_gpu_and_at_large_sizes_on_a_cpu() {
    for (identity, size) in [("identity=g13p0", "8KiB"), ("", "4MiB")] {
        let out = Scratch::new();
        let run = format!("run --job on-device --sizes {size} --rounds 1");
        out.on_test_driver(&format!("{identity}; lose in=copy"), &run).exits(1);
        expect_only(&out.summary(), "on-device/kernel/.*", "wrong-data");
    }
}

#[test]
fn a_driver_that_cuts_every_read_short_spoils_no_upload() {
    let out = Scratch::new();
    out.on_test_driver("drop-last-byte in=clEnqueueReadBuffer", "run --sizes 400 --rounds 1").exits(1);
    expect_only(&out.summary(), READERS, "wrong-data");
}

#[test]
fn one_lost_transfer_in_one_round_leaves_the_case_without_a_bandwidth() {
    let out = Scratch::new();
    let run = "run --job upload --method read-write --flag none --variant plain --sizes 4KiB --rounds 3";
    out.on_test_driver("lose in=clEnqueueWriteBuffer nth=2 once=lost", run).exits(1);
    let uploads = out.rows().into_iter().filter(|row| row.job == "upload");
    assert_eq!(uploads.map(|row| row.status).collect_vec(), ["wrong-data", "ok", "ok"]);
    expect_only(&out.summary(), WRITERS, "wrong-data");
}

#[test]
fn wrong_data_is_reported_with_its_offset_and_both_values() {
    let out = Scratch::new();
    let rules = "corrupt in=clEnqueueWriteBuffer,clEnqueueReadBuffer min=10002";
    out.on_test_driver(rules, "run --method read-write --flag none --variant plain --sizes 10002 --rounds 1").exits(1);
    let report = regex::Regex::new("offset 5001: expected 0x(..), actual 0x(..)").unwrap();
    for row in out.rows().iter().filter(|row| row.job != "host") {
        let (_, values) = report.captures(&row.note).unwrap_or_else(|| panic!("{row:?}")).extract();
        let [expected, actual] = values.map(|hex| u8::from_str_radix(hex, 16).unwrap());
        assert_eq!(expected ^ actual, 0x55);
    }
}

/// A stale cache shows only on the first look after a kernel, so the look that is checked must be a first one.
#[test]
fn every_map_of_a_download_follows_a_kernel() {
    let out = Scratch::new();
    let run = "run --job download --method map --flag none --variant in-place --sizes 4KiB --rounds 1";
    out.on_test_driver("log=calls in=clEnqueueMapBuffer,clEnqueueNDRangeKernel", run).exits(0);
    let calls = std::fs::read_to_string(out.path().join("calls")).unwrap();
    let maps = calls.lines().map(|call| call.contains("clEnqueueMapBuffer")).collect_vec();
    assert!(maps.contains(&true) && !maps.windows(2).any(|pair| pair == [true, true]), "{calls}");
}
