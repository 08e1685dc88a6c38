//! Runs as people, spreadsheets and power cuts leave them.

use std::{fs, path::Path};

use itertools::Itertools;
use serde_json::Value;

use crate::{
    invented::{HEADER, Invented, pair},
    support::{Exits, Printed, Scratch},
};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

/// The fixture, with its `file` saved in another way.
fn saved(file: &str, save: impl FnOnce(&str) -> Vec<u8>) -> Scratch {
    let (out, fixture) = (Scratch::new(), Path::new(FIXTURE));
    for name in ["rounds.csv", "environment.json"] {
        fs::copy(fixture.join(name), out.path().join(name)).unwrap();
    }
    fs::write(out.path().join(file), save(&fs::read_to_string(fixture.join(file)).unwrap())).unwrap();
    out
}

fn export(out: &Scratch, code: i32) -> Printed {
    out.command("export rounds.csv --format bencher").exits(code)
}

fn clean() -> Value {
    export(&saved("rounds.csv", |text| text.into()), 0).json()
}

/// Writes the table again with each row changed.
fn rows(text: &str, delimiter: u8, change: impl Fn(Vec<String>) -> Vec<String>) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
    for record in csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).deserialize() {
        writer.write_record(change(record.unwrap())).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn cells(text: &str, delimiter: u8, change: impl Fn(&str) -> String) -> String {
    rows(text, delimiter, |row| row.iter().map(|cell| change(cell)).collect())
}

#[test]
fn a_run_of_format_1_always_opens() {
    let out = Scratch::new();
    // Its rounds are too noisy for a verdict.
    let verdict = out.command(&format!("compare '{FIXTURE}' '{FIXTURE}' --format json")).exits(3).json();
    assert_eq!((&verdict["cases_judged"], &verdict["old"][0]["driver"]), (&5.into(), &"g13p0-01eac0".into()));
    assert_eq!(verdict["not_compared"][0]["new"], "failed");
}

#[test]
fn rounds_saved_by_a_spreadsheet_give_the_same_figures() {
    let scientific = |cell: &str| match cell.parse::<f64>() {
        Ok(number) if cell.contains('.') => format!("{number:E}").replace("E-", "E-0"),
        _ => cell.into(),
    };
    type Save<'a> = &'a dyn Fn(&str) -> String;
    let ways: [(&str, Save); 13] = [
        ("BOM and CRLF", &|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        ("CR", &|text| text.replace('\n', "\r")),
        ("no final newline", &|text| text.trim_end().into()),
        ("semicolons and decimal commas", &|text| cells(text, b';', |cell| cell.replace('.', ","))),
        ("quoted decimal commas", &|text| cells(text, b',', |cell| cell.replace('.', ","))),
        ("tabs and padding", &|text| cells(text, b'\t', |cell| format!(" {cell} "))),
        ("upper case", &|text| text.to_uppercase()),
        ("scientific", &|text| cells(text, b',', scientific)),
        ("grouped digits", &|text| cells(text, b';', |cell| cell.replace("65536", "65.536").replace("4096", "4096,0"))),
        ("reordered", &|text| rows(text, b',', |row| row.into_iter().rev().collect()).trim_end().into()),
        ("an extra column", &|text| rows(text, b',', |row| [vec!["mine".into()], row].concat())),
        ("a title and empty rows", &|text| format!("sep=,\nMy board,,\n\n{}", text.replace('\n', "\n,,,\n\n"))),
        ("short rows", &|text| text.lines().map(|line| line.trim_end_matches(',')).join("\n")),
    ];
    for (way, save) in ways {
        let printed = export(&saved("rounds.csv", |text| save(text).into()), 0);
        assert_eq!(printed.json(), clean(), "{way}");
        assert!(!printed.stderr.contains("incomplete"), "{way}");
    }
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in ["rounds.csv", "environment.json"] {
        assert_eq!(export(&saved(file, utf16), 0).json(), clean());
    }
}

#[test]
fn a_bad_row_is_refused_with_its_file_line_and_cause() {
    let good = "1,host,memcpy,none,plain,4096,ok,0.5,0.5,0.5,,";
    for (from, to, cause) in [
        ("ok,0.5", "ok,0", "no transfer takes no time"),
        ("ok,0.5", "ok,-0.5", "no possible time"),
        ("ok,0.5", "ok,NaN", "no possible time"),
        ("ok,0.5", "ok,inf", "no possible time"),
        ("ok,0.5", "ok,", "needs a number"),
        ("ok,0.5", "ok,1.234.567", "needs a number"),
        ("0.5,0.5,0.5", "1,5,1,5,1,5", "more cells than the header"),
        ("4096", "4.1E+03", "no size of this run"),
        ("ok", "okay", "is no status"),
        (",4096,", ",4100,", "all its digits"),
        ("memcpy", "memcopy", "Did you mean `memcpy`"),
        ("1,", "0,", "from 1 to 1000"),
        ("1,", "1,", "is on line 3 already"),
    ] {
        let text = format!("Title\r\n{HEADER}\r\n{good}\r\n\r\n{}\r\n", good.replacen(from, to, 1));
        export(&saved("rounds.csv", |_| text.into()), 2).says("rounds.csv: line 5: ").says(cause);
    }
}

#[test]
fn the_wrong_file_is_named_for_what_it_is() {
    let out = pair(Invented::new(), Invented::new().with(|run| run.format_version += 1));
    out.command("compare old new").exits(2).says("format 2").says("update clbandwidth");
    out.command("report old").exits(0);
    out.command("compare old results/old/summary.csv").exits(2).says("this is a summary");
    out.command("compare old results/old/environment.json").exits(2).says("not a run's rounds.csv");
    fs::copy(out.path().join("results/old/rounds.csv"), out.path().join("alone.csv")).unwrap();
    out.command("compare old alone.csv").exits(2).says("environment.json is missing");
    export(&saved("rounds.csv", |text| text.replacen("cpu_seconds", "seconds", 1).into()), 2).says("two columns");
}

#[test]
fn a_file_beyond_the_limit_is_refused_unread() {
    for file in ["rounds.csv", "environment.json"] {
        let out = saved(file, |text| text.into());
        fs::File::options().write(true).open(out.path().join(file)).unwrap().set_len(1 << 40).unwrap();
        export(&out, 2).says(file).says("the limit is");
    }
}

#[test]
fn a_torn_line_is_no_figure_and_marks_the_run_incomplete() {
    let torn = "6,host,memcpy,none,plain,4096,ok,0.5,0.5,0.1";
    for tail in [torn.into(), format!("{torn}\0\0\0\0"), format!("{torn}\0\0\0\0,,\n"), "\0".repeat(4096)] {
        let out = saved("rounds.csv", |text| format!("{text}{tail}").into());
        assert_eq!(export(&out, 0).says("incomplete").json(), clean());
        out.command("compare . .").exits(3).says("incomplete");
    }
}

#[test]
fn a_run_that_lost_rows_is_incomplete() {
    export(&saved("rounds.csv", |text| text.lines().take(20).join("\n").into()), 0).says("incomplete");
}

#[test]
fn invalid_utf8_in_a_note_costs_nothing_else() {
    let out = saved("rounds.csv", |text| {
        [text.as_bytes(), b"6,host,memcpy,none,plain,4096,no-memory,,,,,\xff\xc3\n"].concat()
    });
    assert_eq!(export(&out, 0).json(), clean());
}

#[test]
fn the_latest_run_is_the_one_that_started_last() {
    let out = Scratch::new();
    for (name, driver) in [("z", "first"), ("a", "second"), ("published/b", "third")] {
        Invented::new().driver(driver).store(&out, name);
    }
    out.command("export --format github-action-benchmark").exits(0).says("driver second");
}
