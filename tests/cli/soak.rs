//! The soak of `check` finds one stale cache line by each route, and blames only that route.

use crate::{
    check::with_status,
    support::{Exits, Printed, Scratch},
};

const ROUTES: [&str; 6] =
    ["soak-write", "soak-read", "soak-map-read", "soak-map-write", "soak-map-invalidate", "soak-map-read-write"];
/// The other checks use no buffer of this size.
const SOAK_ONLY: &str = "min=65536 max=65536";

fn soak_notes(printed: &Printed) -> Vec<String> {
    let note = |route| {
        let report = printed.json();
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == route).cloned();
        check.unwrap()["note"].as_str().unwrap().to_owned()
    };
    ROUTES.map(note).into()
}

#[test]
fn pocl_passes_each_route_and_the_counts_are_printed() {
    let printed = Scratch::new().on_pocl("check --soak 0.6 --json").exits(0);
    assert!(with_status(&printed, "pass").ends_with(&ROUTES.map(String::from)));
    for note in soak_notes(&printed) {
        assert!(note.split_once(" transfers of 64 KiB").unwrap().0.parse::<u32>().unwrap() > 0, "{note}");
    }
}

/// Each route ends at its fault, so the long `--soak` only keeps a busy machine from cutting it short.
#[test]
fn one_stale_line_in_1000_transfers_is_found_by_each_route() {
    let places = ["clEnqueueWriteBuffer", "clEnqueueReadBuffer", "map-read", "unmap-write", "unmap-invalidate"];
    let rules = places.map(|place| format!("stale-line in={place} every=1000 {SOAK_ONLY}")).join(";");
    let printed = Scratch::new().on_test_driver(&rules, "check --soak 600 --json").exits(1);
    assert_eq!(with_status(&printed, "fail"), ROUTES);
    for note in soak_notes(&printed) {
        assert!(note.starts_with("after 999 transfers of 64 KiB") && note.contains("at offset 3276"), "{note}");
    }
}

#[test]
fn a_fault_fails_only_the_routes_that_go_through_it() {
    for (place, expected) in [
        ("clEnqueueWriteBuffer,map-read", &["soak-write", "soak-map-read"][..]),
        ("clEnqueueReadBuffer,unmap-write", &["soak-read", "soak-map-write", "soak-map-read-write"]),
        ("unmap-invalidate,map-write", &["soak-map-invalidate", "soak-map-read-write"]),
    ] {
        let rules = format!("stale-line in={place} {SOAK_ONLY}");
        let printed = Scratch::new().on_test_driver(&rules, "check --soak 0.1 --json").exits(1);
        assert_eq!(with_status(&printed, "fail"), expected, "{}", printed.stdout);
    }
}

#[test]
fn a_slow_device_shortens_the_soak_and_passes() {
    let rules = format!("delay=0.02 in=clEnqueueWriteBuffer {SOAK_ONLY}");
    let printed = Scratch::new().on_test_driver(&rules, "check --soak 0.1 --json").exits(0);
    assert!(soak_notes(&printed)[0].contains("a longer --soak"));
}

#[test]
fn a_crash_in_the_soak_costs_only_its_route() {
    let rules = format!("crash in=clEnqueueReadBuffer {SOAK_ONLY}");
    let printed = Scratch::new().on_test_driver(&rules, "check --soak 0.1 --json").exits(1);
    assert_eq!(with_status(printed.says("SIGSEGV"), "fail"), ["soak-read"]);
}

#[test]
fn a_soak_that_is_no_time_is_refused() {
    for time in ["-1", "nan", "1e30", "long"] {
        Scratch::new().on_pocl(&format!("check --soak={time}")).exits(2).says("--soak");
    }
}
