//! What a run records of the machine, and how it copes with big.LITTLE, governors and heat.

use std::{fs, process::Stdio, thread, time::Duration};

use serde_json::json;

use crate::support::{BINARY, Exits, Scratch};

const RUN: &str = "run --suite quick --sizes 4KiB --rounds 2";
const GPU: &str = "sys/class/devfreq/fb000000.gpu";

/// Writes into the tree that the tests' workers take for the machine's.
pub fn put(out: &Scratch, folder: &str, files: &[(&str, &str)]) {
    let folder = out.path().join("machine").join(folder);
    fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), format!("{text}\n")).unwrap());
}

/// The cores that a process or thread may run on.
fn cores_of(folder: &str) -> Vec<usize> {
    let status = fs::read_to_string(format!("{folder}/status")).unwrap();
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap().trim();
    let ranges = list.split(',').map(|part| part.split_once('-').unwrap_or((part, part)));
    ranges.flat_map(|(first, last)| first.parse().unwrap()..=last.parse().unwrap()).collect()
}

/// An idle RK3588 with Rockchip's kernel. The last core that the tests may use plays its only big one.
pub fn rk3588() -> (Scratch, usize) {
    let out = Scratch::new();
    let big = *cores_of("/proc/self").last().unwrap();
    let mut cpuinfo = String::new();
    for core in 0..=big {
        let (capacity, part) = if core == big { ("1024", "0xd0b") } else { ("414", "0xd05") };
        put(&out, &format!("sys/devices/system/cpu/cpu{core}"), &[("cpu_capacity", capacity)]);
        cpuinfo += &format!("processor\t: {core}\nCPU implementer\t: 0x41\nCPU part\t: {part}\n\n");
    }
    put(&out, "proc", &[("cpuinfo", &cpuinfo)]);
    put(&out, "proc/sys/kernel", &[("osrelease", "5.10.160-rockchip")]);
    put(&out, "sys/firmware/devicetree/base", &[("model", "Orange Pi 5\0")]);
    put(&out, "sys/module/bifrost_kbase", &[("version", "g18p0-01eac0 (UK version 1.18)")]);
    put(&out, "sys/kernel/mm/transparent_hugepage", &[("enabled", "always [madvise] never")]);
    put(&out, "dev", &[("mali0", "")]);
    for (policy, cores, top) in [("policy0", "1000 1001", "1800000"), ("policy4", &big.to_string(), "2256000")] {
        let folder = format!("sys/devices/system/cpu/cpufreq/{policy}");
        put(&out, &folder, &[("related_cpus", cores), ("scaling_governor", "ondemand"), ("scaling_max_freq", top)]);
        put(&out, &folder, &[("scaling_min_freq", "408000"), ("scaling_cur_freq", "408000")]);
    }
    for (name, governor, idle, top) in [
        ("dmc", "dmc_ondemand", "528000000", "2112000000"),
        ("fb000000.gpu", "simple_ondemand", "300000000", "1000000000"),
        ("fdab0000.npu", "rknpu_ondemand", "300000000", "1000000000"),
    ] {
        let files = [("governor", governor), ("cur_freq", idle), ("min_freq", idle), ("max_freq", top)];
        put(&out, &format!("sys/class/devfreq/{name}"), &files);
    }
    put(&out, "sys/class/thermal/thermal_zone0", &[("type", "soc-thermal"), ("temp", "41615")]);
    put(&out, "sys/class/thermal/cooling_device0", &[("type", "pwm-fan"), ("cur_state", "2")]);
    put(&out, "sys/class/thermal/cooling_device1", &[("type", "devfreq-fb000000.gpu"), ("cur_state", "0")]);
    (out, big)
}

#[test]
fn a_run_records_the_board_and_changes_none_of_its_settings() {
    let (out, big) = rk3588();
    out.on_test_driver("identity=g13p0", RUN).exits(0).says(
        "echo performance | sudo tee /sys/devices/system/cpu/cpufreq/policy*/scaling_governor \
         /sys/class/devfreq/fb000000.gpu/governor /sys/class/devfreq/dmc/governor",
    );
    let environment = out.environment();
    let expected = json!({
        "board_model": "Orange Pi 5",
        "kernel": "5.10.160-rockchip",
        "gpu_module": "bifrost_kbase g18p0-01eac0 (UK version 1.18)",
        "huge_pages": "madvise",
        "cpus": big.to_string(),
        "temperatures": { "soc-thermal": 41.615 },
        "clocks": [
            { "kind": "cpu", "name": "policy4", "governor": "ondemand", "min": 408, "max": 2256, "current": 408 },
            { "kind": "gpu", "name": "fb000000.gpu", "governor": "simple_ondemand", "min": 300, "max": 1000, "current": 300 },
            { "kind": "memory", "name": "dmc", "governor": "dmc_ondemand", "min": 528, "max": 2112, "current": 528 },
        ],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&environment["machine"][key], value, "{key}");
    }
    assert!(environment["machine"]["cpu_model"].as_str().unwrap().ends_with("Cortex-A76"));
    assert!(!environment["warnings"].to_string().contains("throttled"));
}

#[test]
fn every_thread_of_a_worker_runs_on_the_big_cores() {
    let (out, big) = rk3588();
    let mut run = out.on_test_driver("log=reached in=clCreateBuffer; hang in=clFinish", RUN);
    let mut run = run.stderr(Stdio::null()).spawn().unwrap();
    let worker = loop {
        assert!(run.try_wait().unwrap().is_none());
        match fs::read_to_string(out.path().join("reached")).unwrap_or_default().split_once(' ') {
            Some((id, _)) => break id.to_owned(),
            None => thread::sleep(Duration::from_millis(50)),
        }
    };
    let threads = fs::read_dir(format!("/proc/{worker}/task")).unwrap();
    let cores: Vec<_> = threads.map(|thread| cores_of(thread.unwrap().path().to_str().unwrap())).collect();
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(cores.len() > 1 && cores.iter().all(|cores| *cores == [big]), "{cores:?}");
}

#[test]
fn cpus_overrides_the_big_cores_and_is_recorded() {
    let (out, _) = rk3588();
    let little = cores_of("/proc/self")[0].to_string();
    out.on_pocl(&format!("{RUN} --cpus {little}")).exits(0);
    assert_eq!(out.environment()["machine"]["cpus"], little);
}

#[test]
fn cores_that_cannot_all_be_had_are_refused() {
    let first = cores_of("/proc/self")[0];
    Scratch::new().on_pocl(&format!("{RUN} --cpus {first},1023")).exits(2).says("this process may run on");
    Scratch::new().on_pocl(&format!("{RUN} --cpus big")).exits(2).says("such as 4-7");
}

#[test]
fn only_on_demand_clocks_get_a_warm_up() {
    for (governor, warms_up) in [("simple_ondemand", true), ("performance", false)] {
        let out = Scratch::new();
        put(&out, GPU, &[("governor", governor), ("min_freq", "300000000"), ("max_freq", "1000000000")]);
        let printed = out.on_test_driver("log=large in=clEnqueueWriteBuffer min=4194304", RUN).exits(0);
        assert_eq!(out.path().join("large").exists(), warms_up);
        assert_eq!(printed.all().contains("sudo tee"), warms_up);
    }
}

#[test]
fn a_fault_in_the_warm_up_is_a_finding_and_the_rest_is_still_measured() {
    for (fault, status) in [("crash", "crashed"), ("drop-last-byte", "wrong-data")] {
        let (out, _) = rk3588();
        let rules = format!("{fault} in=clEnqueueWriteBuffer min=4194304");
        out.on_test_driver(&rules, RUN).exits(1).says("without a warm-up");
        let spoilt: Vec<_> = out.summary().into_iter().filter(|row| row.status != "ok").collect();
        assert!(matches!(&spoilt[..], [only] if only.note.contains(&format!("ended in {status}"))), "{spoilt:?}");
    }
}

#[test]
fn throttling_during_a_run_is_said_and_recorded_with_the_clocks_under_load() {
    let (out, _) = rk3588();
    let heat_up = format!(
        "if [ -e results/*/rounds.csv ]; then
           echo 600000000 | tee machine/{GPU}/max_freq >machine/{GPU}/cur_freq
           echo 3 >machine/sys/class/thermal/cooling_device1/cur_state
           echo 86000 >machine/sys/class/thermal/thermal_zone0/temp
         fi
         exec '{BINARY}' \"$@\""
    );
    fs::write(out.path().join("heat-up"), heat_up).unwrap();
    let printed = out.on_test_driver("identity=g13p0", &format!("{RUN} --worker 'sh heat-up'")).exits(0);
    let environment = out.environment();
    for warning in ["throttled for heat, by devfreq-fb000000.gpu", "GPU clock (fb000000.gpu) was throttled"] {
        printed.says(warning);
        assert_eq!(environment["warnings"].to_string().matches(warning).count(), 1);
    }
    assert_eq!(environment["machine"]["clocks"][1]["current"], 600);
    assert_eq!(environment["machine"]["temperatures"]["soc-thermal"], 86.0);
}

#[test]
fn with_a_remote_worker_the_results_describe_the_board() {
    let (board, _) = rk3588();
    let login = format!(
        "printf 'Welcome to the board'; cd '{}'; CLBANDWIDTH_MACHINE_ROOT=machine exec '{BINARY}' \"$@\"",
        board.path().display()
    );
    board.install_driver("libmali.so", "identity=g6p0");
    let laptop = Scratch::new();
    fs::write(laptop.path().join("login"), login).unwrap();
    laptop.command(&format!("{RUN} --worker 'sh login' --driver libmali.so")).exits(0);
    let environment = laptop.environment();
    assert_eq!(environment["machine"]["board_model"], "Orange Pi 5");
    assert_eq!(environment["device"]["name"], "Mali-LODX r0p0");
    assert!(board.runs().is_empty());
}

#[test]
fn a_worker_of_another_version_or_none_at_all_is_a_clear_error() {
    let out = Scratch::new();
    fs::write(out.path().join("old"), "echo '@clbandwidth \"0.0.1\"'; cat").unwrap();
    out.command("run --worker 'sh old'").exits(2).says("is clbandwidth 0.0.1").says("same version");
    out.command("run --worker 'sh -c no-such-program'").exits(2).says("no-such-program").says("not found");
    assert!(out.runs().is_empty());
}
