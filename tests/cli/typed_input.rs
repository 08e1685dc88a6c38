//! Sizes, names, filters and variables as people give them.

use itertools::Itertools;

use crate::support::{Exits, Scratch};

fn listed(options: &str) -> Vec<String> {
    Scratch::new().command(&format!("run --list {options}")).exits(0).stdout.lines().map(String::from).collect()
}

/// Without the controls.
fn series(filters: &str) -> Vec<String> {
    let cases = listed(&format!("--sizes 1 {filters}"));
    cases.iter().filter(|case| !case.starts_with("host")).map(|case| case.trim_end_matches("/1B").into()).collect()
}

#[test]
fn sizes_are_understood_however_they_are_spelt() {
    for (typed, sizes) in [
        ("4k,4 KiB,4kib,4096", "4KiB"),
        ("8.3MB", "8300000B"),
        ("1920x1080:NV12,1920x1080:yuv420p", "3110400B"),
        ("64,400", "64B 400B"),
        ("1,4KiB", "1B 4KiB"),
    ] {
        let cases = listed(&format!("--job host --sizes '{typed}'"));
        assert_eq!(cases.iter().map(|case| case.rsplit('/').next().unwrap()).unique().join(" "), sizes);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause_before_anything_is_measured() {
    let out = Scratch::new();
    for (options, cause) in [
        ("--sizes 1,000,003", "ambiguous"),
        ("--sizes 65,536", "ambiguous"),
        ("--sizes 3,110,400,128", "ambiguous"),
        ("--sizes 8,3MB", "ambiguous"),
        ("--sizes 4.096", "give it a unit"),
        ("--sizes 1920x1080", "pixel format"),
        ("--method mpa", "Did you mean `map`"),
        ("--job host --method map", "no series matches"),
        ("--method map,fill --variant end-to-end", "no series matches `fill`"),
        ("--sizes 9GiB", "limit of 8 GiB"),
        ("--rounds 1001", "1000"),
        (&format!("--sizes {}", (1000..1300).join(",")), "the limit is 20000"),
    ] {
        out.command(&format!("run {options}")).exits(2).says(cause);
    }
    assert!(out.runs().is_empty());
}

#[test]
fn filters_narrow_a_suite_and_bring_in_what_it_lacks() {
    assert_eq!(
        series("--suite quick --job upload --method map --variant in-place"),
        ["upload/map/alloc-host-ptr/in-place"]
    );
    assert_eq!(
        series("--job upload --method map --flag USE_HOST_PTR --variant plain"),
        ["upload/map/use-host-ptr/plain"]
    );
    assert_eq!(series("--job duplex --variant pinned"), ["duplex/read-write/none/pinned"]);
    assert_eq!(series("--suite quick --variant plain"), series("--suite standard --variant plain"));
    assert_eq!(
        series("--suite quick --job upload --method read-write,map --flag alloc-host-ptr --variant in-place"),
        ["upload/read-write/alloc-host-ptr/in-place", "upload/map/alloc-host-ptr/in-place"]
    );
}

#[test]
fn an_empty_variable_counts_as_not_set() {
    let out = Scratch::new();
    let mut run = out.command("run --suite quick");
    run.envs(["BASELINE", "ROUNDS", "OUT", "SIZES"].map(|name| (format!("CLBANDWIDTH_{name}"), "")));
    assert_eq!(run.env("CLBANDWIDTH_LIST", "1").exits(0).stdout.lines().collect_vec(), listed("--suite quick"));
}
