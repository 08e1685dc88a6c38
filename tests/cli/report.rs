//! `report`: the summary, the plots and the page.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::support::{Exits, Scratch};

const SMALL: &str = "run --suite quick --sizes 4KiB,64KiB --rounds 3";

fn plots(out: &Scratch, run: &Path) -> PathBuf {
    out.path().join("plots").join(run.file_name().unwrap())
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
fn report_rebuilds_what_the_run_wrote_without_a_driver() {
    let out = Scratch::new();
    out.on_pocl(SMALL).exits(0);
    let plots = plots(&out, &out.run());
    let names =
        ["index.html", "upload-end-to-end.svg", "download-in-place.png", "map-against-copy.svg", "upload-latency.png"];
    let files: Vec<_> = names.iter().map(|name| plots.join(name)).chain([out.run().join("summary.csv")]).collect();
    let contents = || files.iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>();
    let before = contents();
    files.iter().for_each(|file| fs::remove_file(file).unwrap());

    out.command("report").env("OCL_ICD_VENDORS", out.path().join("none")).exits(0).says("index.html");
    assert!(before == contents());
    let page = read(plots.join("index.html"));
    assert!(["src=", "http:", "https:", "@import"].iter().all(|outside| !page.contains(outside)));
    assert!(read(plots.join("upload-end-to-end.svg")).contains("CPU device"));
    let picture = png::Decoder::new(std::io::Cursor::new(&before[2])).read_info().unwrap();
    assert!(picture.info().width > 1000);
}

#[test]
fn the_summary_is_the_geometric_mean_of_the_rounds() {
    let out = Scratch::new();
    out.on_pocl("run --job upload,map-call --method map --flag none --variant plain --sizes 64KiB --rounds 3").exits(0);
    let (rows, summary) = (out.rows(), out.summary());
    assert_eq!(summary.len(), 5);
    for case in summary {
        let rounds = rows.iter().filter(|row| row.series() == case.series());
        let mean = rounds.map(|row| row.seconds.unwrap()).product::<f64>().cbrt();
        assert!((case.seconds.unwrap() / mean - 1.0).abs() < 1e-9);
        assert_eq!(case.gb_per_s, case.moves_bytes().then(|| 65536.0 / case.seconds.unwrap() / 1e9));
    }
}

#[test]
fn one_size_of_one_series_gives_a_page_with_its_point() {
    let out = Scratch::new();
    out.on_pocl("run --job upload --method map --flag none --variant plain --sizes 1000003 --rounds 1").exits(0);
    let page = read(plots(&out, &out.run()).join("index.html"));
    assert!(page.contains("<circle") && page.contains("976.6 KiB") && page.contains("clEnqueueMapBuffer"));
    assert!(!page.contains("NaN"));
}

#[test]
fn a_run_of_failures_gives_a_page_with_them_in_ranges_and_no_advice() {
    let out = Scratch::new();
    let run = "run --job upload --method map --flag none --variant end-to-end --sizes 4KiB..32KiB --rounds 1";
    out.on_test_driver("error=-5 in=clEnqueueMapBuffer", run).exits(1).says("4 cases failed").says("at 4-32 KiB");
    let page = read(plots(&out, &out.run()).join("index.html"));
    assert!(page.contains("No advice") && page.contains("at 4-32 KiB") && page.contains("CL_OUT_OF_RESOURCES"));
    assert_eq!(out.command("advise --json").exits(3).json(), serde_json::json!([]));
}

#[test]
fn an_incomplete_run_is_marked_everywhere() {
    let out = Scratch::new();
    out.on_pocl(SMALL).exits(0);
    let mut environment = out.environment();
    environment["finished"] = false.into();
    fs::write(out.run().join("environment.json"), environment.to_string()).unwrap();

    for command in ["report", "advise", "advise --json"] {
        out.command(command).exits(0).says("incomplete");
    }
    let plots = plots(&out, &out.run());
    for file in [plots.join("index.html"), plots.join("upload-in-place.svg"), out.run().join("summary.csv")] {
        assert!(read(file).contains("incomplete"));
    }
}

#[test]
fn several_runs_are_laid_side_by_side() {
    let out = Scratch::new();
    out.on_pocl(&format!("{SMALL} --label first")).exits(0);
    out.on_test_driver("identity=g13p0", SMALL).exits(0);
    let printed = out.command("report").args(out.runs()).exits(0);
    let page = out.path().join(printed.stdout.split_once("Side by side: ").unwrap().1.trim());
    for text in [read(page.with_file_name("upload-in-place.svg")), read(page)] {
        assert!(text.contains("first") && text.contains("Mali-G610 r0p0 · driver g13p0-01eac0"));
    }
}

#[test]
fn runs_whose_folders_are_named_alike_each_keep_their_page() {
    let out = Scratch::new();
    for board in ["left", "right"] {
        out.on_pocl(&format!("{SMALL} --label the-{board}-board")).exits(0);
        fs::create_dir(out.path().join(board)).unwrap();
        fs::rename(out.run(), out.path().join(board).join("run")).unwrap();
    }
    out.command("report left/run right/run").exits(0);
    assert!(read(out.path().join("plots/run/index.html")).contains("the-left-board"));
    assert!(read(out.path().join("plots/run~2/index.html")).contains("the-right-board"));
}

#[test]
fn the_plots_of_a_published_run_are_published() {
    let out = Scratch::new();
    out.on_pocl(SMALL).exits(0);
    let run = out.run();
    fs::create_dir(out.path().join("results/published")).unwrap();
    fs::rename(run, out.path().join("results/published/reference")).unwrap();
    out.command("report results/published/reference").exits(0);
    assert!(out.path().join("plots/published/reference/index.html").exists());
}
