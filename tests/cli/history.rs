//! `history`.

use std::fs;

use clbandwidth::{case::Suite, units::Bytes};

use crate::{
    invented::{Invented, MAP},
    support::{Exits, Scratch},
};

const MIB: Bytes = Bytes::mib(1);

/// Runs named `run00`, `run01` and so on.
fn runs(count: usize, run: impl Fn(usize) -> Invented) -> Scratch {
    let out = Scratch::new();
    (0..count).for_each(|index| drop(run(index).store(&out, &format!("run{index:02}"))));
    out
}

fn steps(out: &Scratch) -> Vec<String> {
    let text = out.command("history").exits(0).stdout;
    let lines = text.lines().skip_while(|line| !line.starts_with("Since ")).take_while(|line| !line.is_empty());
    // Without the figures, which are noisy.
    lines.map(|line| line.split(": ").next().unwrap().trim().to_owned()).collect()
}

#[test]
fn it_names_the_run_at_which_each_lasting_change_began() {
    let out = runs(14, |index| match index {
        0..5 => Invented::new(),
        5..9 => Invented::new().driver("2.0").slowed(MAP, MIB, 1.5),
        _ => Invented::new().driver("3.0"),
    });
    let range = format!("{MAP}, 1-16 MiB");
    assert_eq!(steps(&out), ["Since run05 (driver", &range, "Since run09 (driver", &range]);
    out.command("history").exits(0).says("Since run05 (driver: 1.0 -> 2.0)").says("slower").says("faster");
    let plot = fs::read_to_string(out.path().join("plots/history/device-1-changes.svg")).unwrap();
    assert!(plot.contains(">2.0<") && plot.contains(">3.0<"), "the new drivers are marked");
}

#[test]
fn one_slow_run_and_a_machine_that_wanders_are_no_lasting_change() {
    let boots = [1.0, 1.2, 0.9, 1.1, 1.25, 0.95, 1.2, 0.9, 1.0, 1.15];
    let out = runs(10, |index| {
        let run = Invented::new().slowed("upload", Bytes(1), boots[index]);
        if index == 4 { run.slowed("download", Bytes(1), 3.0) } else { run }
    });
    out.command("history").exits(0).says("No lasting change found");
}

#[test]
fn lasting_wrong_data_is_a_change_too() {
    let out =
        runs(
            7,
            |index| {
                if index < 4 { Invented::new() } else { Invented::new().failing(MAP, MIB, "wrong-data,,,,,byte 7") }
            },
        );
    assert_eq!(steps(&out), ["Since run04 (same set-up):".into(), format!("{MAP}, 1-16 MiB")]);
}

#[test]
fn our_own_change_of_method_is_not_blamed_on_the_driver() {
    let revised = || Invented::new().slowed(MAP, MIB, 2.0).with(|run| run.method_revision += 1);
    let out = runs(8, |index| if index < 4 { Invented::new() } else { revised() });
    assert_eq!(steps(&out), [""; 0]);
    out.command("history").exits(0).says("method revision");
}

#[test]
fn named_boards_are_kept_apart_and_published_runs_left_out() {
    let out = runs(4, |index| Invented::new().with(|run| run.board = Some(["left", "right"][index % 2].into())));
    Invented::new().store(&out, "published/reference");
    let printed = out.command("history").exits(0);
    printed.says("Invented (GPU), left").says("Invented (GPU), right");
    assert!(!printed.all().contains("reference"));
}

#[test]
fn one_bad_run_does_not_stop_it() {
    let out = runs(4, |_| Invented::new());
    fs::write(out.path().join("results/run01/rounds.csv"), "nonsense").unwrap();
    fs::write(out.path().join("results/run02/environment.json"), "{").unwrap();
    let printed = out.command("history").exits(0);
    assert!(printed.stderr.contains("run01/rounds.csv") && printed.stderr.contains("run02/environment.json"));
    assert!(printed.stdout.contains("run00") && printed.stdout.contains("run03"));
    Scratch::new().command("history").exits(2).says("clbandwidth run");
}

#[test]
fn g6p0_and_g13p0_form_one_history_under_those_names() {
    let out = Scratch::new();
    for identity in ["identity=g6p0", "identity=g13p0"] {
        out.on_test_driver(identity, "run --suite quick --sizes 4KiB --rounds 1").exits(0);
    }
    let text = out.command("history").exits(0).stdout;
    assert_eq!(text.matches("(GPU)").count(), 1, "{text}");
    let starts: Vec<_> = text.lines().take(4).map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(starts, ["Mali-G610", "driver", "g6p0-01eac0", "g13p0-01eac0"]);
}

#[test]
fn a_series_is_followed_past_the_runs_that_lack_it() {
    let out = runs(16, |index| {
        let run = Invented::new().suite(if index % 3 == 0 { Suite::Standard } else { Suite::Quick });
        if index < 8 { run } else { run.slowed("on-device/kernel", MIB, 2.0) }
    });
    assert_eq!(steps(&out), ["Since run09 (same set-up):", "on-device/kernel/none/plain, 1-32 MiB"]);
}

#[test]
fn a_stray_run_of_other_cases_hides_no_small_change() {
    let out = runs(9, |index| match index {
        0..4 => Invented::new(),
        4 => Invented::new().suite(Suite::Standard),
        _ => Invented::new().slowed(MAP, MIB, 1.2),
    });
    let steps = steps(&out).join("\n");
    assert!(steps.contains("Since run05") && steps.contains(&format!("{MAP}, 1-16 MiB")), "{steps}");
}

#[test]
fn slower_threaded_methods_are_a_lasting_change_where_the_threaded_control_is_level() {
    let busy = ["upload/staged", "download/staged", "upload/map-parallel", "download/map-parallel"];
    let out = runs(7, |index| {
        let run = Invented::new().suite(Suite::Standard);
        match index {
            0 => run.with(|run| run.cases.retain(|case| case.series.to_string().contains("staged"))),
            1..4 => run,
            _ => busy.iter().fold(run, |run, prefix| run.slowed(prefix, MIB * 2, 1.8)),
        }
    });
    out.command("history").exits(0).says("Since run04").says("upload/map-parallel/alloc-host-ptr/plain, 2-32 MiB");
}
