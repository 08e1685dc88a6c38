//! The C programs that `--code` prints: each builds with its one `cc` line, runs, and notices wrong data.

use std::{fs, process::Command};

use clbandwidth::{
    analysis::advice::can_be_advised,
    case::{Flag, Job, Method, Series, Suite},
    report::recipe::{Data, Memory, Pace, Program, Transfer, Way},
    setup::Tuning,
    units::Bytes,
};
use itertools::{Itertools, iproduct};

use crate::{
    invented::Invented,
    support::{Exits, POCL_ICD, Scratch, test_driver},
};

/// Enough for three threads and two chunks, and no multiple of a word.
const SIZE: Bytes = Bytes(700_003);
const TUNING: Tuning = Tuning { threads: 3, chunk: Bytes::mib(4), streaming_from: Bytes::kib(512) };
/// Keeps the host's and the device's memory apart, and refuses what the specifications forbid.
const STRICT: &str = "strict; identity=g13p0; android";

/// By the command in the program's own first comment, and with no warning.
fn build(out: &Scratch, text: &str) {
    fs::write(out.path().join("transfer.c"), text).unwrap();
    let arguments = text.lines().find_map(|line| line.strip_prefix(" *     cc ")).unwrap();
    out.program("cc", &format!("{arguments} -Wall -Werror")).exits(0);
}

fn on_test_driver(out: &Scratch, rules: &str) -> Command {
    let mut command = out.program("./transfer", "'' 4");
    command.env("TEST_DRIVER", rules).env("CLBANDWIDTH_DMA_HEAP", "/dev/null");
    command.envs(["OCL_ICD_VENDORS", "LD_PRELOAD", "CLBANDWIDTH_ANDROID_LIBRARY"].map(|name| (name, test_driver())));
    command
}

fn program(upload: Way, download: Way, sizes: &[Bytes], pace: Option<Pace>) -> String {
    let transfer = |way| Some(Transfer { way, sizes: sizes.to_vec() });
    Program { upload: transfer(upload), download: transfer(download), pace, tuning: TUNING }.text().unwrap()
}

#[test]
fn each_way_that_can_be_advised_has_a_program_that_runs() {
    let ways = |job| {
        let series =
            Suite::Full.series().into_iter().filter(move |&series| series.job == job && can_be_advised(series));
        series.map(|series: Series| Way::of(series).unwrap_or_else(|| panic!("{series} has no recipe"))).collect_vec()
    };
    let (uploads, downloads) = (ways(Job::Upload), ways(Job::Download));
    assert!(uploads.len() >= downloads.len() && downloads.len() > 20);
    let out = Scratch::new();
    // In opposite orders, so that different ways meet in one program.
    for (&upload, &download) in uploads.iter().zip(downloads.iter().rev().cycle()) {
        println!("{upload:?} and {download:?}");
        build(&out, &program(upload, download, &[SIZE], None));
        let needs_svm = [upload, download].iter().any(|way| matches!(way.method, Method::SvmFine));
        let rules = if needs_svm { "android" } else { STRICT };
        on_test_driver(&out, rules).exits(0).says("upload: ").says("download: ").says("data: ok");
    }
}

#[test]
fn paced_programs_run_with_several_buffers_and_sets() {
    let way = |method, flag, data, memory| Way { method, flag, data, memory };
    let ways = [
        way(Method::ReadWrite, Flag::None, Data::InPlace, Memory::Kept),
        way(Method::Map, Flag::AllocHostPtr, Data::DmaBuf, Memory::Kept),
        way(Method::Copy, Flag::AllocHostPtr, Data::Array, Memory::Kept),
        way(Method::Create, Flag::UseHostPtr, Data::Array, Memory::EachFrame),
        way(Method::ImportHost, Flag::None, Data::Array, Memory::EachFrame),
        way(Method::ImportDmaBuf, Flag::None, Data::DmaBuf, Memory::Kept),
        way(Method::Staged, Flag::None, Data::DmaBuf, Memory::Kept),
    ];
    let out = Scratch::new();
    for (way, sets) in ways.into_iter().zip([2, 3, 2, 1].into_iter().cycle()) {
        println!("{way:?} with {sets} sets");
        build(&out, &program(way, way, &[SIZE, Bytes(100)], Some(Pace { fps: 1000.0, sets })));
        on_test_driver(&out, STRICT).exits(0).says("median latency: ").says("data: ok");
    }
}

#[test]
fn a_program_notices_one_stale_line() {
    let out = Scratch::new();
    let calls = [("clEnqueueWriteBuffer", "upload"), ("clEnqueueReadBuffer", "download")];
    for (data, (call, direction)) in iproduct!([Data::Array, Data::InPlace], calls) {
        let plain = Way { method: Method::ReadWrite, flag: Flag::None, data, memory: Memory::Kept };
        build(&out, &program(plain, plain, &[SIZE], None));
        let rules = format!("stale-line in={call} min=4096");
        on_test_driver(&out, &rules).exits(1).says(&format!("the {direction} gave wrong data"));
    }
}

#[test]
fn advise_prints_a_program_for_the_advised_pair_that_runs_on_pocl() {
    let out = Scratch::new();
    Invented::new().slowed("upload/map", Bytes(0), 0.5).store(&out, "run");
    for options in ["--upload 1080p:nv12 --download 640x640x3:f32", "--upload 5 --variant in-place", ""] {
        let code = out.command(&format!("advise --code {options}")).exits(0);
        code.says("The upload: clEnqueueMapBuffer").says("#define UPLOAD_FLAG CL_MEM_ALLOC_HOST_PTR");
        build(&out, &code.stdout);
        let printed = out.program("./transfer", "'' 3").env("OCL_ICD_VENDORS", POCL_ICD).exits(0);
        assert_eq!(
            printed.says("upload: ").says("data: ok").stdout.contains("download: "),
            !options.contains("in-place")
        );
    }
}
