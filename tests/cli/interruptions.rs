//! However a run ends, what it measured is kept and the rest can be measured later.

use std::{fs, io, os::unix::process::ExitStatusExt, path::Path, thread, time::Duration};

use crate::support::{BINARY, Background, Exits, POCL_ICD, Printed, Scratch, eventually, send, test_driver};

const RUN: &str = "run --job upload --method read-write --flag none --variant plain --sizes 4KiB,8KiB --rounds 7";
/// Where the driver waits, once it is told to.
const STALL: &str = "log=stalled in=clEnqueueWriteBuffer min=8192; hang in=clEnqueueWriteBuffer min=8192";

/// A run that has finished five rounds, and now waits in the driver.
fn stalled_run(out: &Scratch) -> Background {
    // Each round has a new worker, and five rounds are 40 rows with the controls.
    let script =
        format!("[ $(cat results/*/rounds.csv | wc -l) -gt 40 ] && export TEST_DRIVER='{STALL}'; exec \"$0\" \"$@\"");
    let worker = shell_words::join(["sh", "-c", &script, BINARY]);
    let run = Background::start(out.on_test_driver("", RUN).args(["--worker", &worker]));
    eventually("the driver stalls", || out.path().join("stalled").exists());
    run
}

fn killed_run() -> Scratch {
    let out = Scratch::new();
    drop(stalled_run(&out));
    out
}

fn expect_resume_to_finish(out: &Scratch) {
    let before = out.rows();
    out.resume("").exits(0);
    out.expect_every_row();
    assert_eq!(out.rows()[..before.len()], before);
}

#[test]
fn after_a_signal_the_run_can_be_reported_compared_and_finished() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
        let out = Scratch::new();
        let mut run = stalled_run(&out);
        if signal == libc::SIGINT {
            run.signal_with_workers(signal)
        } else {
            run.signal(signal)
        }
        assert_eq!(run.end().signal(), Some(signal));
        out.expect_no_orphans();

        assert_eq!(out.environment()["finished"], false);
        assert!(out.rows().len() >= 40 && out.rows().iter().all(|row| row.status == "ok"));
        out.command("report").exits(0).says("incomplete");
        assert!(out.summary().iter().all(|row| row.seconds.is_some() && row.note.contains("incomplete")));
        // A busy machine leaves five rounds too noisy for a verdict.
        let compared = out.command("compare").args([out.run(), out.run()]).output().unwrap();
        assert!(matches!(compared.status.code(), Some(0 | 3)), "{compared:?}");
        Printed::from(&compared).says("incomplete").says("cases judged");
        expect_resume_to_finish(&out);
        assert!(out.summary().iter().all(|row| row.note.is_empty()));
    }
}

#[test]
fn a_line_that_a_power_cut_tore_is_no_figure_and_is_measured_again() {
    // A file system may also leave zeros where the data never arrived.
    for torn in ["7,upload,read-write,none,plain,8192,ok,9", "7,upload,read-write,none,plain,8192,ok,9,9,9\0\0\0\0"] {
        let out = killed_run();
        out.command("report").exits(0);
        let (summary, path) = (out.summary(), out.run().join("rounds.csv"));
        fs::write(&path, fs::read_to_string(&path).unwrap() + torn).unwrap();
        out.command("report").exits(0);
        assert_eq!(out.summary(), summary);
        out.resume("").exits(0);
        out.expect_every_row();
        assert!(out.rows().iter().all(|row| row.seconds != Some(9.0)));
    }
}

#[test]
fn resume_refuses_another_driver_or_board_and_changes_nothing() {
    let out = killed_run();
    let before = out.rows();
    for changed in ["TEST_DRIVER_DRIVER_VERSION", "TEST_DRIVER_DEVICE_VERSION", "TEST_DRIVER_DEVICE_NAME"] {
        out.resume("").env(changed, "OpenCL 3.0 another").exits(2).says("cannot resume");
    }
    out.resume("").args(["--board", "another"]).exits(2).says("--board");
    assert_eq!(out.rows(), before);
}

#[test]
fn a_run_that_is_still_being_measured_cannot_be_resumed() {
    let out = Scratch::new();
    let _run = stalled_run(&out);
    out.resume("").exits(2).says("being measured");
}

#[test]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let out = Scratch::new();
    // A limit on file size cuts a write short just as a full disk does. The driver's own files are spared.
    let mut run = out.program("sh", r#"-c 'trap "" XFSZ; exec prlimit --fsize=8000: "$@"' sh"#);
    run.arg(BINARY).args("run --suite quick --sizes 4KiB --rounds 10 --driver".split(' ')).arg(test_driver());
    run.args(["--worker", &shell_words::join(["prlimit", "--fsize=unlimited", BINARY])]);
    run.exits(2).says("File too large").says("--resume");
    assert!(out.rows().len() > 20);
    expect_resume_to_finish(&out);
}

#[test]
fn a_folder_that_cannot_be_written_is_reported_before_measuring() {
    for blocked in ["results", "plots"] {
        let out = Scratch::new();
        fs::write(out.path().join(blocked), "a file, since permissions do not stop root").unwrap();
        out.on_test_driver("log=measured in=clFinish", RUN).exits(2).says(blocked).says("--out");
        assert!(!out.path().join("measured").exists());
    }
}

#[test]
fn runs_at_once_keep_their_own_folders_and_say_that_they_met() {
    let out = Scratch::new();
    // Runs meet in the temporary folder, so this one keeps the other tests' runs out.
    let command = |worker: &str| {
        let mut command = out.command("run --suite quick --sizes 4KiB --rounds 1");
        command.args(["--driver", POCL_ICD, "--worker", worker]).env("TMPDIR", out.path());
        command
    };
    let met = |run: &Path| fs::read_to_string(run.join("environment.json")).unwrap().contains("at the same time");

    // The first run waits, once it has a folder, until the second has come and gone.
    let script = "until [ -z \"$(ls results)\" ] || [ -e go ]; do sleep 0.05; done; exec \"$0\" \"$@\"";
    let mut first = Background::start(&mut command(&shell_words::join(["sh", "-c", script, BINARY])));
    eventually("the first run begins", || out.runs().iter().any(|run| run.join("environment.json").exists()));
    command(&shell_words::quote(BINARY)).exits(0).says("at the same time");
    fs::write(out.path().join("go"), "").unwrap();
    assert!(first.end().success());
    command(&shell_words::quote(BINARY)).exits(0);
    assert_eq!(out.runs().iter().map(|run| met(run)).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn a_closed_pipe_stops_nothing() {
    let out = Scratch::new();
    for arguments in ["run --suite full --list", "run --suite quick --sizes 4KiB --rounds 1"] {
        let (_, closed) = io::pipe().unwrap();
        out.on_pocl(arguments).stdout(closed.try_clone().unwrap()).stderr(closed).exits(0);
    }
    out.expect_every_row();
}

#[test]
fn results_that_cannot_be_printed_are_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    Scratch::new().command("run --list").stdout(full).exits(2).says("cannot write to standard output");
}

/// A run of one round whose first write takes a second, at the moment when that begins.
fn run_in_a_slow_write(out: &Scratch) -> Background {
    let rules = "log=writing in=clEnqueueWriteBuffer; delay=1 in=clEnqueueWriteBuffer once=slowed";
    let run = RUN.replace("--rounds 7", "--rounds 1 --timeout 6");
    let run = Background::start(&mut out.with_kernels_compiled().on_test_driver(rules, &run));
    eventually("the write begins", || out.path().join("writing").exists());
    run
}

#[test]
fn time_spent_suspended_is_not_held_against_the_driver() {
    let out = Scratch::new();
    let mut run = run_in_a_slow_write(&out);
    run.signal_with_workers(libc::SIGSTOP);
    thread::sleep(Duration::from_secs(7));
    run.signal_with_workers(libc::SIGCONT);
    assert!(run.end().success(), "{:?}", out.rows());
}

#[test]
fn a_connection_that_falls_silent_is_made_again_and_costs_no_case() {
    let out = Scratch::new();
    let mut run = run_in_a_slow_write(&out);
    // To the parent, a worker that cannot say a word is a pulled cable.
    out.processes().into_iter().for_each(|process| send(libc::SIGSTOP, process));
    run.signal(libc::SIGCONT);
    assert!(run.end().success(), "{:?}", out.rows());
    out.expect_every_row();
}
