//! The page in a real browser.

use crate::{
    chromium::Chromium,
    support::{Exits, Scratch},
};

const NAME: &str = r#"</script><b>&""#;
const LABEL: &str = r#"'><img src=x onerror=alert(1)>"#;

#[test]
#[ignore = "needs chromium"]
fn in_a_browser_the_controls_work_and_names_stay_text() {
    let out = Scratch::new();
    let mut run = out.on_test_driver("", "run --suite quick --sizes 4KiB,16KiB,64KiB --rounds 3");
    run.args(["--label", LABEL]).env("TEST_DRIVER_DEVICE_NAME", NAME).exits(0);
    let plots = out.path().join("plots").join(out.run().file_name().unwrap());
    let mut browser = Chromium::start();
    let text = |browser: &mut Chromium, selector: &str| {
        let script =
            format!("(element => element.hidden ? '' : element.textContent)(document.querySelector({selector:?}))");
        browser.evaluate(&script).as_str().unwrap().to_owned()
    };

    for width in [1280, 360] {
        browser.open(&plots.join("index.html"), width);
        assert_eq!(text(&mut browser, "h1"), NAME);
        assert!(text(&mut browser, "header").contains(LABEL));
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true, "at {width}");
        assert_eq!(text(&mut browser, "#tip"), "");

        let (panel, button) = ("#upload-end-to-end svg", "#upload-end-to-end button");
        let visible = format!("getComputedStyle(document.querySelector('{panel} [data-key=\"0\"]')).display != 'none'");
        for shown in [true, false, true] {
            browser.point_at(panel);
            let tip = text(&mut browser, "#tip");
            assert!(tip.starts_with("16 KiB") && tip.contains("memcpy: ") && tip.contains("GB/s"), "{tip}");
            assert_eq!(tip.contains("read-write: "), shown, "{tip}");
            assert_eq!(browser.evaluate(&visible), shown);
            browser.click(button);
        }
        browser.point_at("[data-tip]");
        assert!(text(&mut browser, "#tip").contains("(advised)"));
    }

    browser.open(&plots.join("upload-end-to-end.svg"), 1280);
    assert_eq!(browser.evaluate("document.querySelector('parsererror, script, b') === null"), true);
    assert!(text(&mut browser, "svg").contains(NAME));

    out.on_pocl("run --suite quick --sizes 4KiB --rounds 1").exits(0);
    let printed = out.command("report").args(out.runs()).exits(0);
    browser.open(&out.path().join(printed.stdout.split_once("Side by side: ").unwrap().1.trim()), 360);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.point_at("figure svg");
    assert!(text(&mut browser, "main").contains(NAME));

    assert!(browser.console().is_empty(), "{:?}", browser.console());
    browser.evaluate("console.error('this one must be heard')");
    assert_eq!(browser.console().len(), 1);
}
