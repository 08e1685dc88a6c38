//! Boards and phones as public reports describe them: their clocks, cores, variables and heaps.

use std::{
    fs, io,
    os::unix::{fs::symlink, process::CommandExt},
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    machine::{put, rk3588},
    support::{BINARY, Exits, Printed, Scratch},
};

const RUN: &str = "run --job upload --method read-write --flag none --variant plain --sizes 4KiB --rounds 2";
const GPU: &str = "sys/class/devfreq/fb000000.gpu";

fn machine(out: &Scratch) -> Value {
    out.on_test_driver("identity=g13p0", "devices --json").exits(0).json()["machine"].take()
}

fn link(out: &Scratch, from: &str, to: &str) {
    let [from, to] = [from, to].map(|path| out.path().join("machine").join(path));
    fs::create_dir_all(from.parent().unwrap()).unwrap();
    fs::create_dir_all(&to).unwrap();
    symlink(to, from).unwrap();
}

fn labelled_run(out: &Scratch, label: &str) -> Command {
    out.on_test_driver("identity=g13p0", &format!("{RUN} --label {label}"))
}

/// Whatever the verdict on two rounds is.
fn compare_old_and_new(out: &Scratch) -> Printed {
    Printed::from(&out.command("compare old new").output().unwrap())
}

#[test]
fn the_gpus_clock_is_found_through_its_device_whatever_its_name() {
    let out = Scratch::new();
    let folder = "sys/devices/platform/CIXH5000:00/devfreq/CIXH5000:00";
    put(&out, folder, &[("governor", "simple_ondemand"), ("cur_freq", "72000000")]);
    put(&out, folder, &[("min_freq", "72000000"), ("max_freq", "1000000000")]);
    link(&out, "sys/class/devfreq/CIXH5000:00", folder);
    link(&out, "sys/class/misc/mali0/device", "sys/devices/platform/CIXH5000:00");
    assert_eq!(
        machine(&out)["clocks"],
        json!([{ "kind": "gpu", "name": "CIXH5000:00", "governor": "simple_ondemand", "min": 72, "max": 1000, "current": 72 }])
    );
}

#[test]
fn a_clock_is_known_by_its_driver_or_its_device_tree_and_others_are_left_out() {
    let out = Scratch::new();
    for name in ["devfreq0", "devfreq1", "devfreq2"] {
        // As old kernels give limits that nobody has set.
        let files = [("min_freq", "0"), ("max_freq", "0"), ("available_frequencies", "800000000 200000000")];
        put(&out, &format!("sys/class/devfreq/{name}"), &files);
    }
    link(&out, "sys/class/devfreq/devfreq0/device/driver", "sys/bus/platform/drivers/panthor");
    put(&out, "sys/class/devfreq/devfreq1/device/of_node", &[("compatible", "rockchip,rk3399-dmc\0")]);
    link(&out, "sys/class/devfreq/devfreq2/device/driver", "sys/bus/platform/drivers/RKNPU");
    put(&out, "sys/class/devfreq/soc:qcom,cpu-llcc-ddr-bw", &[("cur_freq", "762"), ("max_freq", "7980")]);
    let clocks = machine(&out)["clocks"].as_array().unwrap().clone();
    let found: Value =
        clocks.iter().map(|clock| json!([clock["name"], clock["kind"], clock["min"], clock["max"]])).collect();
    assert_eq!(found, json!([["devfreq0", "gpu", 200, 800], ["devfreq1", "memory", 200, 800]]));
}

#[test]
fn the_clocks_of_pixel_and_mediatek_phones_are_recorded() {
    let out = Scratch::new();
    let files = [("cur_freq", "151000"), ("min_freq", "151000"), ("max_freq", "848000")];
    put(&out, "sys/devices/platform/1c500000.mali", &files);
    put(&out, "sys/class/devfreq/17000010.devfreq_mif", &[("cur_freq", "421000"), ("max_freq", "3172000")]);
    put(&out, "sys/class/devfreq/mtk-dvfsrc-devfreq", &[("cur_freq", "800000000"), ("max_freq", "4266000000")]);
    let clocks = machine(&out)["clocks"].as_array().unwrap().clone();
    let found: Value = clocks.iter().map(|clock| json!([clock["kind"], clock["current"], clock["max"]])).collect();
    assert_eq!(found, json!([["gpu", 151, 848], ["memory", 800, 4266], ["memory", 421, 3172]]));
}

#[test]
fn arms_kernel_module_is_recorded_under_a_vendors_name() {
    let out = Scratch::new();
    put(&out, "sys/module/mali_kbase_mt6897_r44", &[("version", "r44p1")]);
    assert_eq!(machine(&out)["gpu_module"], "mali_kbase_mt6897_r44 r44p1");
}

/// A worker on a board whose kernel counts time at each step. Each case adds 3 s at the low step and 1 s at the high
/// one to the GPU, and 1 s at the low step to the big cores. The warm-up adds 100 s at the high steps.
fn counting_worker(out: &Scratch) {
    let script = format!(
        r#"show() {{
             read -r low high cpu_low cpu_high <counts
             printf '     From  :   To\n           : 3000000001000000000   time(ms)\n* 300000000:%10u%10u%10u\n 1000000000:%10u%10u%10u\nTotal transition : 8\n' \
               0 4 "$low" 4 0 "$high" >machine/{GPU}/trans_stat
             printf '408000 %u\n2256000 %u\n' "$cpu_low" "$cpu_high" >machine/sys/devices/system/cpu/cpufreq/policy4/stats/time_in_state
           }}
           add() {{ echo $((low + $1)) $((high + $2)) $((cpu_low + $3)) $((cpu_high + $4)) >counts; show; }}
           show
           while IFS= read -r line; do
             case $line in
               *Time*upload*4KiB*) add 3000 1000 100 0 ;;
               *Time*4MiB*) add 0 100000 0 10000 ;;
             esac
             printf '%s\n' "$line"
           done | '{BINARY}' "$@""#
    );
    put(out, "sys/devices/system/cpu/cpufreq/policy4/stats", &[]);
    fs::write(out.path().join("counts"), "900000 900000 90000 90000\n").unwrap();
    fs::write(out.path().join("counting"), script).unwrap();
}

#[test]
fn a_run_records_the_clocks_that_its_cases_had_and_not_those_of_the_warm_up() {
    let (out, _) = rk3588();
    counting_worker(&out);
    labelled_run(&out, "old").args(["--worker", "sh counting"]).exits(0);
    let clocks = &out.environment()["machine"]["clocks"];
    let seconds = |clock: &Value| -> Vec<_> {
        let steps = clock["time_at"].as_array().unwrap().iter();
        steps.map(|step| (step[0].as_u64().unwrap(), step[1].as_f64().unwrap().round())).collect()
    };
    assert_eq!(seconds(&clocks[0]), [(408, 2.0)]);
    assert_eq!(seconds(&clocks[1]), [(300, 6.0), (1000, 2.0)]);
    out.command("report").exits(0);
    let page = out.path().join("plots").join(out.run().file_name().unwrap()).join("index.html");
    assert!(fs::read_to_string(page).unwrap().contains("475 MHz"));
}

#[test]
fn a_gpu_that_is_held_at_a_low_clock_is_named_beside_the_verdict() {
    let out = Scratch::new();
    put(&out, GPU, &[("governor", "performance"), ("max_freq", "1000000000")]);
    for (label, reached) in [("old", "1000000000"), ("new", "300000000")] {
        put(&out, GPU, &[("cur_freq", reached)]);
        labelled_run(&out, label).exits(0);
    }
    compare_old_and_new(&out).says("GPU clock reached (fb000000.gpu): 1000 MHz -> 300 MHz");
}

#[test]
fn the_drivers_variables_are_compared_and_no_path_or_secret_is_recorded() {
    let out = Scratch::new();
    let private = [("MALI_PLATFORM_CONFIG", "/home/alice/mali"), ("MESA_CI_TOKEN", "alice"), ("LOGNAME", "alice")];
    labelled_run(&out, "old").env("MALI_SCHED_RT_THREAD_PRIORITY", "95").envs(private).exits(0);
    assert!(!out.environment().to_string().contains("alice"));
    labelled_run(&out, "new").exits(0);
    let printed = compare_old_and_new(&out);
    printed.says("MALI_SCHED_RT_THREAD_PRIORITY: 95 -> not set").says("MALI_PLATFORM_CONFIG: set -> not set");
}

#[test]
fn dma_heaps_are_recorded_and_one_that_is_gone_is_named() {
    let out = Scratch::new();
    put(&out, "dev/dma_heap", &[("system", ""), ("system-uncached", "")]);
    labelled_run(&out, "old").exits(0);
    assert_eq!(
        out.environment()["machine"]["dma_heaps"],
        json!({ "present": ["system", "system-uncached"], "in_use": "system" })
    );
    fs::remove_file(out.path().join("machine/dev/dma_heap/system")).unwrap();
    labelled_run(&out, "new").exits(0);
    let printed = compare_old_and_new(&out);
    printed.says("DMA heaps: system, system-uncached -> system-uncached").says("DMA heap in use: system -> none");
}

#[test]
fn the_kernels_version_is_known_where_proc_does_not_tell() {
    let out = Scratch::new();
    assert_eq!(machine(&out)["kernel"], out.program("uname", "-r").exits(0).stdout.trim());
}

/// Makes `sched_setaffinity` fail in the command and its children, as it does on a phone that has taken cores away.
fn refuse_affinity(command: &mut Command) {
    let step = |code: u32, k: u32, skip_if_not: u8| libc::sock_filter { code: code as u16, jt: 0, jf: skip_if_not, k };
    let mut filter = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, libc::SYS_sched_setaffinity as u32, 1),
        step(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EINVAL as u32, 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let install = move || {
        rustix::thread::set_no_new_privs(true)?;
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: the program and its filter outlive the call.
        let status = unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // SAFETY: it makes only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(install) };
}

#[test]
fn a_refused_move_to_the_big_cores_is_a_note_unless_the_user_asked_for_it() {
    let (out, big) = rk3588();
    let mut run = labelled_run(&out, "old");
    refuse_affinity(&mut run);
    run.exits(0).says("refused to move the worker to the big cores");
    assert!(out.environment()["warnings"].to_string().contains("big cores"));
    assert_ne!(out.environment()["machine"]["cpus"], big.to_string());
    run.args(["--cpus", &big.to_string()]).exits(2).says("--cpus");
}
