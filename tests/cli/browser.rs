//! The pages in a real browser.

use std::path::PathBuf;

use clbandwidth::{case::Suite, setup::DeviceKind, units::Bytes};
use serde_json::json;

use crate::{
    chromium::Chromium,
    invented::{Invented, MAP},
    support::{Exits, Scratch},
};

const NAME: &str = r#"</script><b>&""#;
const LABEL: &str = r#"'><img src=x onerror=alert(1)>"#;

const WRONG_DATA: &str = "wrong-data,,,,,byte 64 is wrong";
const ANY_SIZE: Bytes = Bytes(1);
const PHONE: u32 = 390;
/// The width of A4 between its margins, in CSS pixels.
const PAPER: u32 = 718;
const DESKTOP: u32 = 1280;

/// Runs a command, and returns the page that it names last.
pub fn page_of(out: &Scratch, command: &str, code: i32) -> PathBuf {
    let printed = out.command(command).exits(code).all();
    out.path().join(printed.split_whitespace().rfind(|word| word.ends_with("index.html")).unwrap())
}

fn on_cpu(run: Invented) -> Invented {
    run.with(|environment| environment.setup.device.kind = DeviceKind::Cpu)
}

/// The pages of a run, of two side by side, of a comparison and of the history.
fn every_kind_of_page(out: &Scratch) -> [PathBuf; 4] {
    let run = || on_cpu(Invented::new().suite(Suite::Standard));
    run().store(out, "20270104T142500Z_a-long-name-of-a-device_old");
    let new = run().driver("2.0").slowed(MAP, Bytes::mib(1), 3.0).slowed("upload/staged", Bytes::mib(32), 0.5);
    new.store(out, "new");
    let old = "20270104T142500Z_a-long-name-of-a-device_old";
    [
        page_of(out, "report new", 0),
        page_of(out, &format!("report {old} new"), 0),
        page_of(out, &format!("compare {old} new"), 1),
        page_of(out, "history", 0),
    ]
}

#[test]
#[ignore = "needs chromium"]
fn in_a_browser_the_controls_work_and_names_stay_text() {
    let out = Scratch::new();
    let mut run = out.on_test_driver("", "run --suite quick --sizes 4KiB,16KiB,64KiB --rounds 3");
    run.args(["--label", LABEL]).env("TEST_DRIVER_DEVICE_NAME", NAME).exits(0);
    let plots = out.path().join("plots").join(out.run().file_name().unwrap());
    let mut browser = Chromium::start();

    for width in [1280, 360] {
        browser.open(&plots.join("index.html"), width);
        assert_eq!(browser.text("h1"), NAME);
        assert!(browser.text("header").contains(LABEL));
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true, "at {width}");
        assert_eq!(browser.text("#tip"), "");

        let (panel, button) = ("#upload-end-to-end .panel", "#upload-end-to-end button");
        let visible = format!("getComputedStyle(document.querySelector('{panel} [data-key=\"0\"]')).display != 'none'");
        for shown in [true, false, true] {
            browser.point_at(panel);
            let tip = browser.text("#tip");
            assert!(tip.starts_with("16 KiB") && tip.contains("memcpy: ") && tip.contains("GB/s"), "{tip}");
            assert_eq!(tip.contains("read-write: "), shown, "{tip}");
            assert_eq!(browser.evaluate(&visible), shown);
            browser.click(button);
        }
        browser.point_at("[data-tip]");
        assert!(browser.text("#tip").contains("(advised)"));
    }

    browser.open(&plots.join("upload-end-to-end.svg"), 1280);
    assert_eq!(browser.evaluate("document.querySelector('parsererror, script, b') === null"), true);
    assert!(browser.text("svg").contains(NAME));

    out.on_pocl("run --suite quick --sizes 4KiB --rounds 1").exits(0);
    let printed = out.command("report").args(out.runs()).exits(0);
    browser.open(&out.path().join(printed.stdout.split_once("Side by side: ").unwrap().1.trim()), 360);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.point_at(".panel");
    assert!(browser.text("header").contains(NAME));

    assert!(browser.console().is_empty(), "{:?}", browser.console());
    browser.evaluate("console.error('this one must be heard')");
    assert_eq!(browser.console().len(), 1);
}

#[test]
#[ignore = "needs chromium"]
fn the_keyboard_reaches_the_values_of_plots_and_winners() {
    let out = Scratch::new();
    Invented::new().store(&out, "run");
    let mut browser = Chromium::start();
    browser.open(&page_of(&out, "report", 0), DESKTOP);

    browser.focus("#upload-end-to-end button:last-child");
    for (key, size) in [("Tab", "4 KiB"), ("ArrowRight", "8 KiB"), ("End", "16 MiB"), ("ArrowLeft", "8 MiB")] {
        browser.press(key);
        let tip = browser.text("#tip");
        assert!(tip.starts_with(size) && tip.contains("read-write: ") && tip.contains("GB/s"), "{key}: {tip}");
    }
    browser.press("Escape");
    assert_eq!(browser.text("#tip"), "");

    browser.focus(".winners");
    browser.press("Tab");
    browser.press("ArrowRight");
    let tip = browser.text("#tip");
    assert!(tip.starts_with("8 KiB") && tip.contains("(advised)"), "{tip}");
}

/// The elements that reach past the window or hide some of their content, code apart.
const CUT_OFF: &str = "[...document.body.querySelectorAll('*:not(svg *, pre, pre *, input)')].filter(element =>
    element.getBoundingClientRect().right > innerWidth || element.scrollWidth > element.clientWidth + 1
).map(element => element.outerHTML.slice(0, 100))";

/// The lightness of the page, then that of its title and of a plot's text, each from 0 to 255.
const LIGHTNESS: &str = "[['body', 'backgroundColor'], ['h1', 'color'], ['.panel text', 'fill']].map(
    ([selector, property]) => Number(getComputedStyle(document.querySelector(selector))[property].match(/\\d+/g)[1]))";

#[test]
#[ignore = "needs chromium"]
fn every_page_fits_a_phone_and_paper_and_follows_the_theme() {
    let out = Scratch::new();
    let mut browser = Chromium::start();
    for page in every_kind_of_page(&out) {
        for (medium, width, theme, is_dark) in
            [("screen", DESKTOP, "light", false), ("screen", PHONE, "dark", true), ("print", PAPER, "dark", false)]
        {
            browser.emulate(medium, theme);
            browser.open(&page, width);
            let place = format!("{} at {width}", page.display());
            assert_eq!(browser.evaluate(CUT_OFF), json!([]), "{place}");
            let [paper, title, plot]: [u8; 3] = serde_json::from_value(browser.evaluate(LIGHTNESS)).unwrap();
            assert_eq!([paper < 60, title > 200, plot > 200], [is_dark; 3], "{place}");
            assert!(browser.text("body").contains("This is a CPU device"), "{place}");
        }
    }
    assert!(browser.console().is_empty(), "{:?}", browser.console());
}

#[test]
#[ignore = "needs chromium"]
fn a_method_has_one_colour_on_every_page() {
    let out = Scratch::new();
    let [run, _, comparison, history] = every_kind_of_page(&out);
    let mut browser = Chromium::start();
    let mut colours_of = |page, method| {
        browser.open(page, DESKTOP);
        browser.evaluate(&format!(
            "[...new Set([...document.querySelectorAll('[data-key]')].filter(line => {{
                const name = line.closest('figure').querySelectorAll('button')[line.dataset.key].textContent;
                return /^(new: )?{method}($|[/,])/.test(name);
            }}).map(line => getComputedStyle(line.querySelector('polyline')).stroke))]"
        ))
    };
    for (method, colour) in [("map", "rgb(213, 94, 0)"), ("staged", "rgb(204, 121, 167)")] {
        for page in [&run, &comparison, &history] {
            assert_eq!(colours_of(page, method), json!([colour]), "{}", page.display());
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn wrong_data_stands_at_the_top_and_gets_no_ratio() {
    let out = Scratch::new();
    Invented::new().store(&out, "good");
    let baseline = "upload/read-write/none/end-to-end";
    Invented::new().slowed(baseline, ANY_SIZE, 0.5).failing(baseline, Bytes::mib(1), WRONG_DATA).store(&out, "bad");
    let mut browser = Chromium::start();

    for command in ["report good bad", "history", "report bad"] {
        browser.open(&page_of(&out, command, 0), PHONE);
        let alarm = browser.text("h1 + .alarm");
        assert!(alarm.contains("wrong data: 5 cases failed") && alarm.contains(baseline), "{command}: {alarm}");
    }
    let card = browser.text("#answer ~ .cards .card");
    assert!(card.starts_with("Upload") && card.contains("clEnqueueMapBuffer"), "{card}");
    assert_eq!(
        browser.evaluate("document.querySelector('#answer ~ .cards .card .gain:not(.card ~ .card *)')"),
        json!(null)
    );
    assert!(!browser.text(".winners").contains('x'));

    browser.open(&page_of(&out, "compare good bad", 1), PHONE);
    let lines = "document.querySelector('#ratio .panel').querySelectorAll('[data-key]').length";
    assert_eq!(browser.evaluate(lines), 1, "only map is left");

    browser.open(&page_of(&out, "report good", 0), PHONE);
    assert_eq!(browser.evaluate("document.querySelector('.alarm')"), json!(null));
}

#[test]
#[ignore = "needs chromium"]
fn side_by_side_says_which_run_is_faster_with_its_best_way() {
    let out = Scratch::new();
    Invented::new().store(&out, "a");
    // B is better only by map, and only from 1 MiB up.
    let b = Invented::new().slowed("upload/read-write", ANY_SIZE, 10.0).slowed("upload/map", ANY_SIZE, 3.0);
    b.slowed("upload/map", Bytes::mib(1), 1.0 / 12.0).store(&out, "b");
    let mut browser = Chromium::start();
    browser.open(&page_of(&out, "report a b", 0), DESKTOP);

    let summary = browser.text(".summary");
    assert_eq!(summary, "A is the fastest in 16 of 52 cases. B is the fastest in 10. A and B are level in 26.");
    let table = browser.text("#fastest ~ table");
    assert!(table.contains("A is 3.0x as fast at 4-512 KiB\nB is 4.0x as fast at 1-16 MiB"), "{table}");
    assert!(table.contains("A and B are level at 4 KiB-16 MiB"), "{table}");
    browser.point_at("#best-against-best .panel");
    assert!(browser.text("#tip").contains(": 0.3"), "{}", browser.text("#tip"));
}

#[test]
#[ignore = "needs chromium"]
fn the_history_sums_up_and_links_to_runs_and_comparisons() {
    let out = Scratch::new();
    for number in 1..=6 {
        let run = if number > 3 { Invented::new().driver("2.0").slowed(MAP, ANY_SIZE, 2.0) } else { Invented::new() };
        run.store(&out, &format!("run#{number}"));
    }
    page_of(&out, "report run#2", 0);
    let history = page_of(&out, "history", 0);
    let mut browser = Chromium::start();

    browser.open(&history, DESKTOP);
    let summary = browser.text("#summary");
    assert!(summary.contains("6 runs with 2 drivers") && summary.contains("slower"), "{summary}");
    assert_eq!(browser.evaluate("document.querySelectorAll('table a').length"), 2);
    browser.follow("[data-title=run] a");
    assert!(browser.text("dl").contains("run#2"));

    browser.open(&history, PHONE);
    browser.follow("[data-title=comparison] a");
    assert!(browser.text("h1").contains("1.0 against 2.0") && browser.text("#verdict").starts_with("Regression"));
}

#[test]
#[ignore = "needs chromium"]
fn the_comparison_agrees_with_the_exit_code() {
    let out = Scratch::new();
    let broken = || Invented::new().failing(MAP, Bytes::mib(1), WRONG_DATA);
    Invented::new().store(&out, "old");
    Invented::new().store(&out, "same");
    Invented::new().slowed(MAP, ANY_SIZE, 2.0).store(&out, "slow");
    Invented::new().with(|environment| environment.rounds = 1).store(&out, "short");
    broken().store(&out, "broken");
    let mut browser = Chromium::start();
    for (arguments, code, look, title) in [
        ("old same", 0, ".good", "No regression"),
        ("old slow", 1, ".alarm", "Regression"),
        ("old broken", 1, ".alarm", "Regression"),
        ("old short", 3, ".note", "No verdict"),
    ] {
        browser.open(&page_of(&out, &format!("compare {arguments}"), code), PHONE);
        assert!(browser.text(&format!("h1 + #verdict {look}")).starts_with(title), "{arguments}");
    }
}
