//! Ways in which tools like this one are known to have given wrong figures.
//!
//! The driver's delays show what is on the clock. They are far longer than any transfer here, even on a busy machine.

use crate::support::{Exits, Scratch, expect_only};

#[test]
fn no_source_is_made_of_pages_that_were_never_written() {
    let out = Scratch::new();
    // The witness buffer is smaller than a page.
    out.on_test_driver("refuse-zero-pages", "run --suite full --sizes 64KiB --rounds 1").exits(0);
    out.expect_every_row();
}

#[test]
fn a_free_map_is_a_latency_and_never_a_bandwidth() {
    let out = Scratch::new();
    out.on_test_driver("", "run --method map --flag alloc-host-ptr --sizes 64MiB --rounds 1").exits(0);
    let summary = out.summary();
    assert!(summary.iter().any(|row| row.job == "map-call"));
    for row in summary {
        assert!(row.seconds.is_some());
        // Leaving the bytes untouched would give thousands.
        assert_eq!(row.gb_per_s.map(|speed| speed < 500.0), row.moves_bytes().then_some(true), "{row:?}");
    }
}

#[test]
fn host_pointers_are_aligned_except_in_the_variant_that_shows_the_cost() {
    let out = Scratch::new();
    let run = "run --suite full --method read-write,staged --sizes 4100,1000003 --rounds 1";
    out.on_test_driver("error=-30 in=misaligned min=4096", run).exits(1);
    expect_only(&out.rows(), ".*/misaligned", "failed");
}

#[test]
fn a_copy_that_is_put_off_until_a_kernel_runs_is_on_every_uploads_clock() {
    let out = Scratch::new();
    let run = "run --job upload --flag use-host-ptr --sizes 4KiB --rounds 1";
    out.on_test_driver("strict; busy=0.02 in=touch,consume", run).exits(0);
    for row in out.rows().iter().filter(|row| row.job == "upload") {
        assert!(row.seconds.unwrap() >= 0.02, "{row:?}");
    }
}

#[test]
fn event_times_that_cannot_be_true_are_left_blank_and_the_host_time_stands() {
    for (rules, believable) in [("", true), ("zero-times", false), ("reversed-times", false)] {
        let out = Scratch::new();
        let run = "run --method read-write,copy --variant plain,profiled --flag none --sizes 1MiB --rounds 1";
        out.on_test_driver(rules, run).exits(0);
        for row in out.rows() {
            assert!(row.seconds.is_some());
            assert_eq!(row.device_seconds.is_some(), believable && row.variant == "profiled", "{rules}: {row:?}");
        }
    }
}

#[test]
fn a_slow_first_map_is_off_the_clock() {
    let out = Scratch::new();
    let run = "run --job upload --method map --flag alloc-host-ptr --variant plain --sizes 4KiB --rounds 1";
    out.on_test_driver("delay=3 in=clEnqueueMapBuffer nth=1", run).exits(0);
    assert!(out.rows().iter().all(|row| row.worst_seconds.unwrap() < 3.0));
}

#[test]
fn only_fresh_pays_for_a_new_buffer() {
    let out = Scratch::new();
    let run = "run --job upload --method map --flag alloc-host-ptr --variant end-to-end,fresh --sizes 4KiB --rounds 1";
    out.on_test_driver("delay=0.5 in=clCreateBuffer min=4096", run).exits(0);
    for row in out.rows() {
        assert_eq!(row.seconds.unwrap() >= 0.5, row.variant == "fresh", "{row:?}");
    }
}

#[test]
fn a_read_is_not_charged_for_an_earlier_kernel() {
    let out = Scratch::new();
    let run = "run --job download --method read-write --flag none --variant plain,end-to-end --sizes 4KiB --rounds 1";
    out.on_test_driver("strict; busy=0.5 in=produce", run).exits(0);
    for row in out.rows() {
        assert_eq!(row.seconds.unwrap() >= 0.5, row.variant == "end-to-end", "{row:?}");
    }
}
