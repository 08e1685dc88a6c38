//! `ab --old-env` and `--new-env` with the variables that are read before `main`.

use std::fs;

use crate::support::{BINARY, Exits, Scratch};

const AB: &str = "ab --job upload --method read-write --flag none --variant plain --sizes 4KiB --rounds 1";
const LOSES_WRITES: &str = "lose in=clEnqueueWriteBuffer";

fn two_drivers() -> Scratch {
    let out = Scratch::new();
    out.install_driver("old/libmali.so", "identity=g6p0");
    out.install_driver("new/libmali.so", &format!("identity=g13p0; {LOSES_WRITES}"));
    out
}

#[test]
fn each_side_finds_and_measures_the_driver_on_its_own_library_path() {
    // Like ssh, the second worker passes none of the parent's variables on.
    for worker in [vec![BINARY], vec!["env", "-i", "PATH=/usr/bin:/bin", BINARY]] {
        let out = two_drivers();
        let mut ab = out.command(&format!("{AB} --old-env LD_LIBRARY_PATH=old --new-env LD_LIBRARY_PATH=new"));
        ab.args(["--device", "mali", "--worker", &shell_words::join(worker)]);
        ab.exits(1).says("g6p0").says("g13p0").says("wrong-data");
        out.expect_no_orphans();
    }
}

#[test]
fn a_preloaded_driver_takes_the_calls_of_its_side() {
    let out = two_drivers();
    let sides = "--old-env LD_PRELOAD=old/libmali.so --new-env LD_PRELOAD=new/libmali.so";
    out.command(&format!("{AB} {sides}")).exits(1).says("g6p0").says("g13p0").says("wrong-data");
}

#[test]
fn a_path_that_the_dynamic_linker_would_ignore_is_an_error() {
    let out = Scratch::new();
    for (setting, cause) in [("LD_PRELOAD=typo.so", "has not loaded"), ("LD_LIBRARY_PATH=typo:/lib", "is no folder")] {
        out.on_pocl(&format!("{AB} --new-env {setting}")).exits(2).says("on the new side").says(cause);
    }
    assert!(out.runs().is_empty());
}

#[test]
fn a_library_path_that_leads_to_the_same_driver_is_pointed_out() {
    let out = two_drivers();
    out.on_pocl(&format!("{AB} --new-env LD_LIBRARY_PATH=new")).exits(3).says("both sides load the same driver");
}

#[test]
fn a_worker_that_cannot_restart_refuses_only_what_would_have_no_effect() {
    let out = two_drivers();
    // As under an emulator, the path of this worker's program cannot be executed.
    let script = format!("cp {BINARY} copy$$ && exec 9<copy$$ && rm copy$$ && exec /proc/self/fd/9 \"$@\"");
    fs::write(out.path().join("worker.sh"), script).unwrap();
    let ab = |setting: &str| out.on_test_driver("", &format!("{AB} --worker 'sh worker.sh' --new-env '{setting}'"));
    ab("LD_LIBRARY_PATH=new").exits(2).says("LD_LIBRARY_PATH cannot take effect");
    ab(&format!("TEST_DRIVER={LOSES_WRITES}")).exits(1).says("wrong-data");
}
