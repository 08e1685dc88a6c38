//! The page's box for a size, held against `advise` and the command line's reading of sizes.

use clbandwidth::{
    case::{Suite, parse_size},
    units::Bytes,
};
use serde_json::json;

use crate::{
    browser::page_of,
    chromium::Chromium,
    invented::Invented,
    support::{Exits, Scratch},
};

const UPLOAD: &str = "input[name=upload]";
const DOWNLOAD: &str = "input[name=download]";

fn page_with(out: &Scratch, run: Invented) -> Chromium {
    run.store(out, "run");
    let mut browser = Chromium::start();
    browser.open(&page_of(out, "report", 0), 390);
    browser
}

/// Each number that stands before `ms`, without its sign.
fn milliseconds(text: &str) -> Vec<String> {
    let pattern = regex::Regex::new(r"([0-9.]+) ms").unwrap();
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
#[ignore = "needs chromium"]
fn the_box_gives_the_calls_time_saving_and_code_of_advise() {
    let out = Scratch::new();
    let run = Invented::new()
        .suite(Suite::Standard)
        .slowed("upload/map/alloc-host-ptr", Bytes::kib(256), 0.6)
        .slowed("upload/create/use-host-ptr", Bytes::mib(4), 0.2)
        .slowed("download/staged", Bytes::mib(2), 0.5);
    let mut browser = page_with(&out, run);
    let mut all_calls = Vec::new();

    for (upload, download) in [("1080p:nv12", "640x640x3:f32"), ("8.3MB", "100"), ("100k", ""), ("", "1GiB")] {
        browser.fill(UPLOAD, upload);
        browser.fill(DOWNLOAD, download);
        let sizes = [("--upload", upload), ("--download", download)].into_iter().filter(|(_, size)| !size.is_empty());
        let sizes = sizes.flat_map(<[&str; 2]>::from).collect::<Vec<_>>();
        for variant in ["end-to-end", "in-place"] {
            let advise = |more: &str| out.command(&format!("advise --variant {variant} {more}")).args(&sizes).exits(0);
            let (card, printed) = (format!(".card[data-variant={variant}]"), advise("").stdout);
            assert_eq!(milliseconds(&browser.text(&card)), milliseconds(&printed), "{printed}");
            let calls = browser.text(&format!("{card} .calls"));
            assert!(printed.contains(&calls), "{calls} in {printed}");
            all_calls.push(calls);

            let code = browser.evaluate(&format!("document.querySelector('[data-variant={variant}] pre').textContent"));
            assert!(code.as_str().unwrap().trim_end() == advise("--code").stdout.trim_end(), "{sizes:?} {variant}");
        }
    }
    for call in ["clEnqueueWriteBuffer", "clEnqueueMapBuffer", "clCreateBuffer"] {
        assert!(all_calls.iter().any(|calls| calls.contains(call)), "{call} in {all_calls:?}");
    }
    assert!(browser.text("#size-notes").contains("--sizes 1073741824"), "{}", browser.text("#size-notes"));
    assert!(browser.console().is_empty(), "{:?}", browser.console());
}

#[test]
#[ignore = "needs chromium"]
fn the_box_reads_sizes_as_the_command_line_does() {
    let out = Scratch::new();
    let mut browser = page_with(&out, Invented::new());
    let good = ["8.3 MB", "8.2MB", " 4k ", "1.5MiB", ".5m", "400", "1 b", "8GiB", "4K:RGBA", "1080p:nv12", "vga:p010"];
    let shaped = ["641x481:nv12", "641 × 481 : yuyv", "1X3x224x224:f16", "1000:i8"];
    let bad = ["0", "1.5", "-4", "8,3MB", "MB", "9GiB", "1e6", "1080p", "1080p:f32", "1x2x3:rgb", "640x480", "0x4:u8"];
    for text in [&good[..], &shaped, &bad, &["4:constructor", "1:u8:u8", "<b>"]].concat() {
        browser.fill(UPLOAD, text);
        let said = browser.text("#upload-bytes");
        let bytes = said.split_once(" byte").and_then(|(count, _)| count.replace(',', "").parse().ok());
        assert_eq!(bytes, parse_size(text).ok().map(|size| size.0), "{text}: {said}");
        assert_eq!(browser.text("#size-answers").contains("upload"), bytes.is_some(), "{text}");
        assert_eq!(browser.evaluate("document.activeElement.ariaInvalid == 'true'"), bytes.is_none(), "{text}");
    }
    assert!(browser.console().is_empty(), "{:?}", browser.console());
}

#[test]
#[ignore = "needs chromium"]
fn the_box_quotes_no_saving_over_a_baseline_that_gave_wrong_data() {
    let out = Scratch::new();
    let run = Invented::new().failing("upload/read-write", Bytes::mib(16), "wrong-data,,,,,byte 64 is wrong");
    let mut browser = page_with(&out, run);
    assert!(browser.text("#size-answers").contains("clEnqueueMapBuffer"));
    assert_eq!(browser.evaluate("document.querySelector('#size-answers .saving')"), json!(null));
    assert!(browser.text("#size-notes").contains("wrong data"));
}
