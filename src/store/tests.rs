use std::fs;

use itertools::Itertools;
use proptest::prelude::*;

use super::{Environment, Out, Row, Run, Writer, rounds};
use crate::{
    case::{ProblemKind, Timing},
    testing::{any_case, one_of, seeded},
    text::printable,
    units::Seconds,
};

fn any_rows() -> impl Strategy<Value = Vec<Row>> {
    let time = || (-9.0..2.0).prop_map(|exponent| Seconds(10_f64.powf(exponent)));
    let timing = (time(), time(), time(), prop::option::of(time())).prop_map(|(seconds, worst, cpu, device)| {
        Ok(Timing { seconds, worst, cpu, device, faults: Some(cpu.0), transfers: Some(3), backing: None })
    });
    let note = r#"([=+@;,'" \t\n\x00\x1b-]|.){0,12}"#;
    let problem = (one_of::<ProblemKind>(), note).prop_map(|(kind, note)| Err(kind.because(note)));
    prop::collection::vec((any_case(), prop_oneof![timing, problem]), 1..6)
        .prop_map(|rows| (1..).zip(rows).map(|(round, (case, outcome))| Row { round, case, outcome }).collect())
}

fn as_stored(rows: &[Row]) -> Vec<Row> {
    let stored = |row: &Row| Row {
        outcome: row.outcome.clone().map_err(|problem| problem.kind.because(printable(&problem.note))),
        ..row.clone()
    };
    rows.iter().map(stored).collect()
}

fn read(content: &[u8]) -> Vec<Row> {
    rounds::parse(&String::from_utf8_lossy(content), &[]).unwrap().rows
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn rows_come_back_exactly(rows in any_rows()) {
        prop_assert_eq!(read(&rounds::content(&rows).unwrap()), as_stored(&rows));
    }

    #[test]
    fn a_file_cut_anywhere_keeps_its_whole_lines_and_invents_no_figure(rows in any_rows(), padding in 0..3_usize) {
        let content = rounds::content(&rows).unwrap();
        for length in rounds::content(&[]).unwrap().len()..=content.len() {
            let found = read(&[&content[..length], &vec![0; padding * 100]].concat());
            let whole = content[..length].iter().filter(|&&byte| byte == b'\n').count() - 1;
            prop_assert_eq!(&found[..whole], &as_stored(&rows)[..whole]);
            for (found, written) in found.iter().zip(&rows) {
                prop_assert_eq!(found.outcome.as_ref().ok(), written.outcome.as_ref().ok());
            }
        }
    }

    #[test]
    fn no_cell_starts_a_formula_whichever_delimiter_a_spreadsheet_expects(rows in any_rows()) {
        let content = rounds::content(&rows).unwrap();
        for delimiter in *b",;\t" {
            let mut reader = csv::ReaderBuilder::new().flexible(true).delimiter(delimiter).from_reader(&*content);
            for record in reader.records() {
                prop_assert!(!record.unwrap().iter().any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@'])));
            }
        }
    }

    #[test]
    fn resuming_mends_a_torn_end(rows in any_rows(), cut in 1..30_usize, padding in 0..2_usize) {
        let out = tempfile::tempdir().unwrap();
        let folder = Writer::create(&Out(out.path().into()), Environment::default()).unwrap().into_run().folder;
        let content = rounds::content(&rows).unwrap();
        fs::write(folder.join(rounds::FILE), [&content[..content.len() - cut], &vec![0; padding * 512]].concat()).unwrap();

        let mut writer = Writer::resume(Run::open(&folder).unwrap()).unwrap();
        writer.append(Row { round: 99, ..rows[0].clone() }).unwrap();
        prop_assert_eq!(Run::open(&folder).unwrap().rows, as_stored(&writer.run().rows));
        prop_assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}

#[test]
fn resuming_keeps_a_file_with_the_users_own_columns() {
    let out = tempfile::tempdir().unwrap();
    let folder = Writer::create(&Out(out.path().into()), Environment::default()).unwrap().into_run().folder;
    let edited = "round;job;method;flag;variant;bytes;status;seconds;worst_seconds;cpu_seconds;mine\r\n\
                  1;host;memcpy;none;plain;4096;ok;0,5;0,5;0,5;precious";
    fs::write(folder.join(rounds::FILE), edited).unwrap();

    let mut writer = Writer::resume(Run::open(&folder).unwrap()).unwrap();
    writer.append(Row { round: 2, ..writer.run().rows[0].clone() }).unwrap();
    assert_eq!(Run::open(&folder).unwrap().rows.len(), 2);
    assert_eq!(fs::read_to_string(folder.join("rounds-before-resume-1.csv")).unwrap(), edited);
}

#[test]
fn a_run_has_one_writer_at_a_time() {
    let out = tempfile::tempdir().unwrap();
    let writer = Writer::create(&Out(out.path().into()), Environment::default()).unwrap();
    let refusal = Writer::resume(writer.run().clone()).err().unwrap();
    assert!(refusal.to_string().contains("being measured right now"));
    assert!(Writer::resume(writer.into_run()).is_ok());
}

#[test]
fn runs_of_the_same_second_get_folders_of_their_own_whatever_the_driver_calls_itself() {
    let out = tempfile::tempdir().unwrap();
    let mut environment = Environment::default();
    environment.setup.device.name = format!("../../\x1b[2J\n=\"{}", "x".repeat(500));
    let create = |_| Writer::create(&Out(out.path().into()), environment.clone()).unwrap().into_run();
    let runs = [0, 1, 2].map(create);
    assert!(runs.iter().map(|run| &run.name).all_unique());
    for run in runs {
        assert_eq!(run.folder.parent().unwrap(), out.path().join("results"));
        assert!(run.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)), "{}", run.name);
    }
}
