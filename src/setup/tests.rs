use super::*;
use crate::units::Seconds;

fn gpu(name: &str, device_version: &str, driver_version: &str) -> Device {
    Device {
        name: name.into(),
        kind: DeviceKind::Gpu,
        vendor: if name.starts_with("Mali") { "ARM" } else { "" }.into(),
        device_version: device_version.into(),
        driver_version: driver_version.into(),
        ..Device::default()
    }
}

#[test]
fn drivers_and_gpus_get_the_names_that_people_use() {
    // name | device version | driver version | our name for the driver | and for the GPU
    let table = "\
Mali-T628|OpenCL 1.2 v1.r12p0-04rel0.03af15950392f3702b248717f4938b82|1.2|r12p0-04rel0|Mali-T628
Mali-T860|OpenCL 1.2 v1.r14p0-01rel0-git(966ed26).f44c85cb3d2ceb87e8be88e7592755c3|1.2|r14p0-01rel0|Mali-T860
Mali-G52|OpenCL 2.0 git.c8adbf9.122c9daed32dbba4b3056f41a2f23c58|2.0|git.c8adbf9|Mali-G52
Mali-LODX r0p0|OpenCL 2.1 v1.g6p0-01eac0.2819f9d4dbe0b5a2f89c835d8484f9cd|2.1|g6p0-01eac0|Mali-G610
Mali-G610 r0p0|OpenCL 3.0 v1.g13p0-01eac0.9113fb3d6cbac82527a272992153edf9|3.0|g13p0-01eac0|Mali-G610
Mali-G610 MC6 r0p0|OpenCL 3.0 v1.r32p1-01eac0.54329dee8f160f288c574caaf67bbe3f|3.0|r32p1-01eac0|Mali-G610
Mali-G610 (Panfrost)|OpenCL 3.0 |25.0.7|25.0.7|Mali-G610
Mali-G610 MC4 (Panfrost)|OpenCL 3.0 |26.2.0|26.2.0|Mali-G610
QUALCOMM Adreno(TM) 830|OpenCL 3.0 Adreno(TM) 830|OpenCL 3.0 QUALCOMM build: 0800.46 Compiler E031.47.18.36|0800.46|Adreno 830
QUALCOMM Adreno(TM)|OpenCL 3.0 Adreno(TM) 730|OpenCL 3.0 QUALCOMM build: commit #0123456789 changeid #I0123456789 Date: 05/16/25 Fri Local Branch:  Remote Branch: refs/tags/X Compiler E031.38.11.14|E031.38.11.14|Adreno 730
Mali-G310|OpenCL 3.0 |3.0|3.0|Mali-G310
Vivante OpenCL Device GC7000XSVX.6009.0000|OpenCL 1.2 |OpenCL 1.2 V6.2.4.p1.150331|V6.2.4.p1.150331|
PowerVR|OpenCL 3.0 |1.16@6099580|1.16@6099580|
NVIDIA H200|OpenCL 3.0 CUDA|580.178.04|580.178.04|NVIDIA H200
Mali-TXYZ r0p0|OpenCL 3.0 a new scheme|3.0|a new scheme|
|||unknown|";
    for row in table.lines() {
        let cells: Vec<_> = row.split('|').collect();
        let device = gpu(cells[0], cells[1], cells[2]);
        assert_eq!([device.driver_name(), device.gpu_model().unwrap_or_default()], cells[3..], "{row}");
    }
}

fn rk3588(build: &str) -> Setup {
    let clock = Clock {
        kind: ClockKind::Memory,
        name: "dmc".into(),
        governor: Some("dmc_ondemand".into()),
        min: Some(Megahertz(528)),
        max: Some(Megahertz(2112)),
        current: Some(Megahertz(528)),
        time_at: TimeAt::new(),
    };
    Setup {
        device: gpu("Mali-LODX r0p0", &format!("OpenCL 2.1 v1.g6p0-01eac0.{build}"), "2.1"),
        machine: Machine { kernel: Some("5.10".into()), clocks: vec![clock], ..Machine::default() },
        tuning: Tuning::default(),
    }
}

#[test]
fn two_builds_of_one_release_are_different_drivers() {
    let (old, new) = (rk3588("2819f9d4"), rk3588("efb75e29"));
    assert!(!old.device.same_driver(&new.device));
    assert_eq!(
        old.differences(&new),
        ["driver build: OpenCL 2.1 v1.g6p0-01eac0.2819f9d4 -> OpenCL 2.1 v1.g6p0-01eac0.efb75e29"]
    );
}

#[test]
fn readings_are_no_settings() {
    let (old, mut new) = (rk3588("a"), rk3588("a"));
    new.machine.clocks[0].current = Some(Megahertz(2112));
    new.machine.temperatures.insert("soc-thermal".into(), Celsius(70.0));
    assert!(old.changed_settings(&new).is_empty());

    new.machine.kernel = None;
    new.machine.clocks[0].governor = Some("performance".into());
    assert_eq!(
        old.changed_settings(&new),
        ["kernel: 5.10 -> unknown", "memory governor (dmc): dmc_ondemand -> performance"]
    );
}

#[test]
fn builds_with_the_same_strings_are_told_apart_by_their_library() {
    let build = |device_version: &str, level: &str, id: Option<&str>| Setup {
        device: Device { library_id: id.map(String::from), ..gpu("Mali-G310", device_version, level) },
        ..Setup::default()
    };
    for (version, level, difference) in [
        (
            "OpenCL 2.0 v1.r26p0-01eac0.###other-sha0123456789ABCDEF0###",
            "2.0",
            "driver build: 0123456789 -> abcdef0123",
        ),
        ("OpenCL 3.0 ", "3.0", "driver: build-01234567 -> build-abcdef01"),
    ] {
        let [stored, old, new] = [None, Some("0123456789"), Some("abcdef0123")].map(|id| build(version, level, id));
        assert!(!old.device.same_driver(&new.device));
        assert_eq!(old.differences(&new), [difference]);
        assert!(stored.device.same_driver(&new.device));
        assert_eq!(stored.differences(&new), [""; 0]);
    }
}

#[test]
fn clocks_differ_only_beyond_what_a_governor_varies_by() {
    let with_time_at_the_top = |seconds| {
        let mut setup = rk3588("a");
        setup.machine.clocks[0].time_at =
            [(Megahertz(528), Seconds(10.0 - seconds)), (Megahertz(2112), Seconds(seconds))].into();
        setup
    };
    let old = with_time_at_the_top(10.0);
    assert_eq!(old.differences(&with_time_at_the_top(9.0)), [""; 0]);
    assert_eq!(old.differences(&with_time_at_the_top(5.0)), ["memory mean clock (dmc): 2112 MHz -> 1320 MHz"]);
}

#[test]
fn what_the_first_release_did_not_record_is_no_difference() {
    let mut stored = rk3588("a");
    stored.device.imports_dma_buf = true;
    let mut new = stored.clone();
    (stored.machine.kernel, stored.machine.clocks) = (None, Vec::new());
    new.machine.variables = Some([("MALI_SCHED_RT_THREAD_PRIORITY".into(), "95".into())].into());
    new.machine.dma_heaps = Some(DmaHeaps { present: vec!["system".into()], in_use: Some("system".into()) });
    for (old, new) in [(&stored, &new), (&new, &stored)] {
        assert_eq!((old.differences(new), old.lost_dma_heap(new)), (vec![], None));
    }
}

#[test]
fn a_heap_is_lost_only_if_it_served_imports_and_none_replaces_it() {
    let with = |heap: Option<&str>, imports_dma_buf| {
        let mut setup = rk3588("a");
        setup.device.imports_dma_buf = imports_dma_buf;
        setup.machine.dma_heaps = Some(DmaHeaps { present: Vec::new(), in_use: heap.map(String::from) });
        setup
    };
    assert_eq!(with(Some("system"), true).lost_dma_heap(&with(None, true)), Some("system"));
    assert_eq!(with(Some("system"), true).lost_dma_heap(&with(Some("cma"), true)), None);
    assert_eq!(with(Some("system"), false).lost_dma_heap(&with(None, false)), None);
}
