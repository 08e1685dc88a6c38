//! What the worker records and retries, on drivers that allocate, spin, run out of memory or import.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::support::{Exits, Scratch, expect_only, read_csv};

/// The columns of `rounds.csv` that say what a transfer used.
#[derive(Debug, Deserialize)]
struct Usage {
    method: String,
    seconds: f64,
    cpu_seconds: f64,
    page_faults: f64,
}

fn usage(out: &Scratch) -> Vec<Usage> {
    read_csv(&out.run().join("rounds.csv"))
}

fn logged_calls(out: &Scratch) -> usize {
    std::fs::read_to_string(out.path().join("calls")).unwrap_or_default().lines().count()
}

const TWO_UPLOADS: &str =
    "run --job upload --method read-write --flag none,alloc-host-ptr --variant plain --sizes 1MiB --rounds 1";
const LARGE: &str = "min=1048576";

/// The notes of the cases that are not `ok`.
fn failures(out: &Scratch) -> Vec<String> {
    out.rows().into_iter().filter(|row| row.status != "ok").map(|row| row.note).collect()
}

#[test]
fn running_out_of_resources_once_in_a_transfer_is_a_finding() {
    // Later cases find much idle memory, and the first write to a buffer may be where the driver allocates.
    let run = "run --job upload,download --method read-write --flag alloc-host-ptr,use-host-ptr --variant plain \
               --sizes 64MiB --rounds 1 --seed 1";
    for flag in ["alloc-host-ptr", "use-host-ptr"] {
        for nth in [1, 2] {
            let out = Scratch::new();
            out.on_test_driver(&format!("error=-5 in=clEnqueueWriteBuffer+{flag} nth={nth}"), run).exits(1);
            let [note] = failures(&out).try_into().unwrap();
            assert!(note.contains("clEnqueueWriteBuffer returned CL_OUT_OF_RESOURCES"), "{note}");
        }
    }
}

#[test]
fn an_allocation_that_idle_memory_has_crowded_out_is_tried_again() {
    for (when, place) in [("", "clCreateBuffer"), ("allocate-late", "first-use")] {
        let out = Scratch::new();
        out.on_test_driver(&format!("capacity=1500000; {when}; log=calls in={place} {LARGE}"), TWO_UPLOADS).exits(0);
        assert_eq!(failures(&out), [""; 0]);
        // One for each case, and the one that was refused.
        assert_eq!(logged_calls(&out), 3);
    }
}

#[test]
fn an_allocation_that_is_always_refused_is_a_finding() {
    for place in ["clCreateBuffer", "first-use"] {
        let out = Scratch::new();
        out.on_test_driver(&format!("error=-4 in={place} {LARGE}"), TWO_UPLOADS).exits(1);
        expect_only(&out.rows(), "upload/.*", "failed");
    }
}

#[test]
fn a_map_that_allocates_faults_no_more_than_in_an_ordinary_program() {
    let faults = |rules| {
        let out = Scratch::new();
        let run = "run --job upload,download --method map --flag none --variant plain --sizes 1MiB,4MiB --rounds 1";
        out.on_test_driver(rules, run).exits(0);
        let maps = usage(&out).into_iter().filter(|row| row.method == "map");
        maps.map(|row| row.page_faults).collect::<Vec<_>>()
    };
    // A strict driver maps new pages each time, which shows that faults are counted.
    let (new_pages, allocating) = (faults("strict"), faults("maps-allocate"));
    assert_eq!(allocating.len(), 4);
    assert!(new_pages.iter().all(|&faults| faults >= 2.0), "{new_pages:?}");
    // 1 MiB has 256 pages.
    assert!(allocating.iter().all(|&faults| faults < 16.0), "{allocating:?}");
}

#[test]
fn a_spinning_driver_thread_gives_no_impossible_cpu_time_and_none_to_memcpy() {
    let out = Scratch::new();
    let run = "run --job upload,map-call --method map --flag none --variant plain --sizes 64,1MiB --rounds 1";
    out.on_test_driver("spin=1 in=clEnqueueMapBuffer", run).exits(0);
    let all_cores = std::thread::available_parallelism().unwrap().get() as f64;
    let rows = usage(&out);
    assert!(rows.iter().any(|row| row.method == "memcpy"));
    for row in rows {
        let possible = if row.method == "memcpy" { 0.5..=1.01 } else { 0.0..=all_cores * 1.01 };
        assert!(possible.contains(&(row.cpu_seconds / row.seconds)), "{row:?}");
    }
}

/// The fault is in the second transfer, and only the last is compared after the clock has stopped.
#[test]
fn one_stale_line_is_caught_in_any_transfer_whose_data_is_read_on_the_clock() {
    let places = ["clEnqueueWriteBuffer", "clEnqueueReadBuffer", "unmap-invalidate", "map-read"];
    let rules = places.map(|place| format!("stale-line in={place} nth=2 min=65536")).join(";");
    for (variant, jobs) in [("end-to-end", "upload"), ("in-place", "upload|download"), ("scalar", "upload|download")] {
        let out = Scratch::new();
        let run = format!("run --method read-write,map --flag none --variant {variant} --sizes 64KiB --rounds 1");
        out.on_test_driver(&rules, &run).exits(1);
        expect_only(&out.rows(), &format!("({jobs})/.*"), "wrong-data");
    }
}

#[test]
fn downloads_by_read_block_unless_the_variant_says_otherwise() {
    let out = Scratch::new();
    let run = "run --job download --method read-write --flag none --sizes 4KiB --rounds 1 \
               --variant plain,end-to-end,in-place,scalar,pinned,non-blocking";
    out.on_test_driver("error=-59 in=clEnqueueReadBuffer+non-blocking", run).exits(1);
    expect_only(&out.rows(), ".*/non-blocking", "failed");
}

#[test]
fn a_device_whose_groups_are_smaller_than_its_kernels_claim_runs_them() {
    let out = Scratch::new();
    let run = "run --method kernel,image-map --sizes 1MiB --rounds 1";
    out.on_test_driver("identity=t860; work-items=16", run).exits(0);
    assert_eq!(failures(&out), [""; 0]);
}

#[test]
fn every_kind_of_import_takes_a_size_that_is_no_whole_number_of_cache_lines() {
    let out = Scratch::new();
    let run = "run --method import-host,import-dma-buf,import-hardware-buffer --sizes 1,268203 --rounds 1";
    out.fully_equipped("strict; identity=g13p0; android", run).exits(0);
    assert_eq!(failures(&out), [""; 0]);
    assert!(out.rows().iter().any(|row| row.is("upload/import-hardware-buffer/none/fresh")));
}

#[test]
fn a_hardware_buffers_lock_and_unlock_are_on_the_clock() {
    let out = Scratch::new();
    let rules = "strict; identity=g13p0; android; delay=0.002 in=AHardwareBuffer_lock,AHardwareBuffer_unlock";
    out.fully_equipped(rules, "run --method import-hardware-buffer --variant in-place --sizes 4KiB --rounds 1")
        .exits(0);
    let imports: Vec<_> = usage(&out).into_iter().filter(|row| row.method == "import-hardware-buffer").collect();
    assert!(imports.len() == 2 && imports.iter().all(|row| row.seconds >= 0.004), "{imports:?}");
}

#[test]
fn the_standard_suite_has_just_the_imports_that_the_device_has() {
    for (rules, expected) in [
        ("", &[][..]),
        ("identity=g13p0", &["import-dma-buf", "import-host"]),
        ("identity=g13p0; android; without=import-host,import-dma-buf", &["import-hardware-buffer"]),
    ] {
        let out = Scratch::new();
        out.fully_equipped(rules, "run --job upload --variant in-place --sizes 4KiB --rounds 1").exits(0);
        let methods: BTreeSet<_> = out.rows().into_iter().map(|row| row.method).collect();
        assert_eq!(methods.iter().filter(|method| method.starts_with("import-")).collect::<Vec<_>>(), expected);
        assert_eq!(failures(&out), [""; 0]);
    }
}
