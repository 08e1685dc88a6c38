//! Finding drivers, choosing a device, and never taking another than the one asked for.

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use serde_json::{Value, json};

use crate::support::{Exits, POCL_ICD, Printed, Scratch};

/// A machine with its own `.icd` files in `vendors/`, and its own libraries in `lib/`.
struct Board(Scratch);

impl Board {
    /// A GPU of the machine that runs the tests is hidden behind a driver with no platform.
    fn bare() -> Self {
        let board = Self(Scratch::new());
        fs::create_dir(board.path("vendors")).unwrap();
        board.0.install_driver("lib/none.so", "error=-1001 in=clGetPlatformIDs");
        for name in ["libMaliOpenCL.so.1", "libmali.so.1", "libmali.so", "libnvidia-opencl.so.1"] {
            for suffix in ["", ".rules"] {
                symlink(format!("none.so{suffix}"), board.path(&format!("lib/{name}{suffix}"))).unwrap();
            }
        }
        board
    }

    fn with_pocl() -> Self {
        let board = Self::bare();
        fs::copy(POCL_ICD, board.path("vendors/pocl.icd")).unwrap();
        board
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn install(&self, name: &str, rules: &str) -> PathBuf {
        for stand_in in [name, &format!("{name}.rules")] {
            let _ = fs::remove_file(self.path(stand_in));
        }
        self.0.install_driver(name, rules)
    }

    fn register(&self, name: &str, rules: &str) {
        let library = self.install(&format!("opt/{name}.so"), rules);
        fs::write(self.path(&format!("vendors/{name}.icd")), library.to_str().unwrap()).unwrap();
    }

    /// Builds a small library, as vendors put in front of their drivers.
    fn compile(&self, name: &str, source: &str, link: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path("source.c"), source).unwrap();
        self.0.program("cc", &format!("-shared -fPIC source.c -o {name} -Llib -Wl,--no-as-needed {link}")).exits(0);
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.env("OCL_ICD_VENDORS", self.path("vendors")).env("LD_LIBRARY_PATH", self.path("lib"));
        command.env_remove("OCL_ICD_FILENAMES");
        command
    }

    /// Each device's driver.
    fn drivers(&self, options: &str) -> Vec<Value> {
        let listing = self.command(&format!("devices --json {options}")).exits(0).json();
        listing["devices"].as_array().unwrap().iter().map(|device| device["driver"].clone()).collect()
    }

    fn measure(&self, options: &str, code: i32) -> Printed {
        self.command(&format!("run --suite quick --sizes 4KiB --rounds 1 {options}")).exits(code)
    }

    fn refusal(&self, variables: &[(&str, &str)]) -> Printed {
        self.command("devices").envs(variables.iter().copied()).exits(2)
    }

    fn measured(&self) -> Value {
        self.0.environment()["device"]["name"].clone()
    }
}

#[test]
fn each_mali_generation_is_named_by_its_release_and_the_banner_stays_out_of_json() {
    for (identity, driver, model, svm) in [
        ("t860", "r14p0-01rel0", "Mali-T860", false),
        ("g6p0", "g6p0-01eac0", "Mali-G610", true),
        ("g13p0", "g13p0-01eac0", "Mali-G610", true),
    ] {
        let out = Scratch::new();
        let listing = out.on_test_driver(&format!("identity={identity}; banner"), "devices --json").exits(0).json();
        let facts =
            ["driver", "gpu_model", "kind", "svm_coarse", "imports_host"].map(|key| &listing["devices"][0][key]);
        assert_eq!(json!(facts), json!([driver, model, "gpu", svm, true]));
    }
}

#[test]
fn devices_shows_what_matters_for_transfers() {
    let printed = Scratch::new().on_test_driver("identity=g13p0", "devices").exits(0);
    printed.says("0: Mali-G610 r0p0 (GPU, driver g13p0-01eac0) [default]").says("libclbandwidth_test_driver.so");
    for fact in ["unified", "aligned to", "images", "coarse-grained", "cl_arm_import_memory_dma_buf", "out-of-order"] {
        printed.says(fact);
    }
}

#[test]
fn the_first_gpu_is_the_default_whatever_is_listed_before_it() {
    let board = Board::with_pocl();
    board.register("z-mali", "identity=g6p0; empty-platform");
    assert!(!board.measure("", 0).all().contains("NO GPU"));
    assert_eq!(board.measured(), "Mali-LODX r0p0");
    board.command("devices").exits(0).says("empty, it lists no device");
}

#[test]
fn without_a_gpu_the_cpu_is_measured_and_the_output_says_so() {
    Board::with_pocl().measure("", 0).says("NO GPU FOUND");
}

#[test]
fn a_mali_library_without_an_icd_file_is_found_beside_a_cpu_driver() {
    for name in ["libmali.so", "libmali.so.1", "libMaliOpenCL.so.1", "libMali.so"] {
        let board = Board::with_pocl();
        board.install(&format!("lib/{name}"), "identity=g13p0");
        board.measure("", 0);
        assert_eq!(board.measured(), "Mali-G610 r0p0");
        assert_eq!(board.0.environment()["device"]["library"], name);
    }
}

#[test]
fn mali_is_found_where_it_stands_in_for_the_loader() {
    for name in ["libOpenCL.so.1", "libOpenCL.so"] {
        let board = Board::bare();
        board.install(&format!("lib/{name}"), "identity=t860");
        assert_eq!(board.drivers(""), ["r14p0-01rel0"]);
    }
}

#[test]
fn mali_needs_no_loader_and_a_driver_that_does_says_so() {
    let board = Board::with_pocl();
    fs::write(board.path("lib/libOpenCL.so.1"), "").unwrap();
    board.install("lib/libmali.so", "identity=g6p0");
    board.measure("", 0).says("install ocl-icd-libopencl1");
    assert_eq!(board.measured(), "Mali-LODX r0p0");
}

#[test]
fn one_library_under_several_names_is_listed_once() {
    let board = Board::bare();
    board.install("lib/libmali.so.1", "identity=g13p0");
    board.compile("lib/wrapper.so", "", "-l:libmali.so.1");
    fs::write(board.path("vendors/mali.icd"), "wrapper.so\n").unwrap();
    assert_eq!(board.drivers(""), ["g13p0-01eac0"]);
}

#[test]
fn a_broken_driver_hides_no_other_and_is_reported() {
    for (rules, reason) in [
        ("crash in=start", "SIGSEGV"),
        ("hang in=clGetDeviceIDs", "no answer within"),
        ("error=-6 in=clGetDeviceIDs", "`video`"),
        ("error=-6 in=CL_DEVICE_NAME", "kernel driver"),
    ] {
        let board = Board::bare();
        board.register("a-broken", &format!("identity=g6p0; {rules}"));
        board.register("b-sound", "identity=g13p0");
        board.measure("--timeout 10", 0).says("a-broken").says(reason);
        assert_eq!(board.measured(), "Mali-G610 r0p0");
    }
}

#[test]
fn with_no_device_the_error_says_what_was_tried_and_what_to_do() {
    let board = Board::bare();
    fs::write(board.path("vendors/gone.icd"), "libgone.so").unwrap();
    for command in ["devices", "check", "run"] {
        let printed = board.command(command).exits(2);
        for words in ["libgone.so was not found", "`video` group", "kernel module", "RUSTICL_ENABLE", "pocl-opencl-icd"]
        {
            printed.says(words);
        }
    }
    assert!(board.0.runs().is_empty());
}

#[test]
fn a_mainline_kernel_driver_is_named_as_the_obstacle() {
    let board = Board::bare();
    fs::create_dir_all(board.path("machine/sys/module/panthor")).unwrap();
    board.command("devices").exits(2).says("drives the GPU with panthor");
}

#[test]
fn a_device_is_chosen_by_number_kind_or_name() {
    for (wanted, name) in
        [("1", "Mali-T860"), ("gpu", "Mali-LODX r0p0"), ("CPU", "Test device"), ("g610", "Mali-LODX r0p0")]
    {
        let board = Board::bare();
        board.register("a", "identity=g6p0");
        board.register("b", "identity=t860");
        board.register("c", "");
        board.measure(&format!("--device {wanted}"), 0);
        assert_eq!(board.measured(), name);
    }
}

#[test]
fn a_device_that_was_asked_for_is_never_replaced() {
    let board = Board::bare();
    board.register("a", "identity=g6p0; error=-6 in=CL_DEVICE_NAME");
    board.register("b", "identity=t860");
    board.register("c", "identity=g13p0");
    board.measure("--device 0", 2).says("device 0 does not work");
    board.measure("--device mali", 2).says("several devices");
    for wanted in ["3", "cpu", "adreno", "''"] {
        board.measure(&format!("--device {wanted}"), 2).says("1: Mali-T860");
    }
}

#[test]
fn driver_takes_a_vendor_library_an_icd_only_library_or_an_icd_file() {
    let board = Board::with_pocl();
    board.register("mali", "identity=g13p0");
    assert_eq!(board.drivers("--driver opt/mali.so"), ["g13p0-01eac0"]);
    assert_eq!(board.drivers("--driver vendors/mali.icd"), ["g13p0-01eac0"]);

    let library = fs::read_to_string(POCL_ICD).unwrap();
    let listing = board.command(&format!("devices --json --driver {library}")).exits(0).json();
    let platforms: Vec<_> = listing["devices"].as_array().unwrap().iter().map(|device| &device["platform"]).collect();
    assert_eq!(platforms, ["Portable Computing Language"]);
}

#[test]
fn an_icd_file_may_come_from_any_editor() {
    let board = Board::bare();
    let library = board.install("my drivers/mali.so", "identity=t860");
    fs::write(board.path("mali.icd"), format!("\u{feff}\r\n {} \r\n", library.display())).unwrap();
    assert_eq!(board.drivers("--driver mali.icd"), ["r14p0-01rel0"]);
}

#[test]
fn a_file_here_goes_before_the_installed_library_of_that_name() {
    let board = Board::bare();
    board.install("lib/libmali.so", "identity=g13p0");
    board.install("libmali.so", "identity=g6p0");
    assert_eq!(board.drivers("--driver libmali.so"), ["g6p0-01eac0"]);
    assert_eq!(board.drivers(""), ["g13p0-01eac0"]);
}

#[test]
fn a_bad_driver_path_never_falls_back_to_an_installed_driver() {
    let board = Board::with_pocl();
    board.install("lib/libmali.so.1", "identity=g13p0");
    board.install("a;b.so", "");
    board.compile("unpacked/lib/wrapper.so", "", "-l:libmali.so.1");
    board.compile("unpacked/lib/application.so", "", "-l:libOpenCL.so.1");
    fs::write(board.path("empty.icd"), "\n").unwrap();
    fs::write(board.path("stale.icd"), "libgone.so").unwrap();
    for (driver, reason) in [
        ("missing/libmali.so", "was not found"),
        ("missing.icd", "cannot be read"),
        ("empty.icd", "is empty"),
        ("stale.icd", "libgone.so was not found"),
        ("source.c", "cannot be loaded"),
        ("vendors", "cannot be loaded"),
        ("libm.so.6", "is no OpenCL driver"),
        ("libOpenCL.so.1", "a loader and no driver"),
        ("'a;b.so'", "semicolon"),
        ("unpacked/lib/wrapper.so", "only passes its calls on to"),
        ("unpacked/lib/application.so", "only passes its calls on to"),
        ("''", "is no OpenCL driver"),
    ] {
        board.measure(&format!("--driver {driver}"), 2).says(reason);
    }
    assert!(board.0.runs().is_empty());
}

#[test]
fn the_loaders_variable_can_name_one_driver() {
    let board = Board::bare();
    board.register("old", "identity=g6p0");
    board.install("lib/libmali.so", "identity=g13p0");
    let on = |file: &str, code| board.command("devices").env("OCL_ICD_VENDORS", board.path(file)).exits(code);
    assert!(!on("vendors/old.icd", 0).says("g6p0").all().contains("g13p0"));
    on("vendors/gone.icd", 2);
}

#[test]
fn a_pixel_phones_wrapper_leads_to_the_driver() {
    let board = Board::bare();
    let driver = board.install("vendor/egl/libGLES_mali.so", "identity=g13p0");
    let source = format!(
        "#include <dlfcn.h>
         static void *driver;
         void enableOpenCL(void) {{ driver = dlopen({driver:?}, RTLD_NOW); }}
         void *loadOpenCLPointer(const char *name) {{ return driver ? dlsym(driver, name) : 0; }}"
    );
    board.compile("vendor/libOpenCL-pixel.so", &source, "-ldl");
    assert_eq!(board.drivers("--driver vendor/libOpenCL-pixel.so"), ["g13p0-01eac0"]);
}

#[test]
fn a_powervr_library_without_an_icd_file_is_found() {
    let board = Board::bare();
    board.install("lib/libPVROCL.so", "");
    assert_eq!(board.drivers(""), ["1.0-test"]);
}

#[test]
fn termux_has_icd_files_and_remedies_of_its_own() {
    let board = Board::bare();
    let library = board.install("vendor/driver.so", "identity=g13p0");
    fs::create_dir_all(board.path("usr/etc/OpenCL/vendors")).unwrap();
    fs::write(board.path("usr/etc/OpenCL/vendors/vendor.icd"), library.to_str().unwrap()).unwrap();
    let mut devices = board.command("devices");
    devices.env_remove("OCL_ICD_VENDORS").env("PREFIX", board.path("usr")).exits(0).says("0: Mali-G610");

    let printed = board.refusal(&[("TERMUX_VERSION", "0.118.0")]);
    assert!(!printed.says("pkg install opencl-vendor-driver").all().contains("sudo"));
}

/// The header of a shared library for 32-bit Arm, with nothing after it.
fn armv7_library() -> Vec<u8> {
    let mut header = vec![0; 1024];
    header[..7].copy_from_slice(b"\x7fELF\x01\x01\x01");
    // The type, the machine and the version; then the header's size.
    header[16..24].copy_from_slice(&[3, 0, 40, 0, 1, 0, 0, 0]);
    header[40] = 52;
    header
}

#[test]
fn a_32_bit_driver_is_found_and_the_build_for_it_is_named() {
    let remedy = "this driver is 32-bit: use the armv7 build";
    let board = Board::with_pocl();
    fs::write(board.path("lib/libMali.so"), armv7_library()).unwrap();
    board.measure("", 0).says("lib/libMali.so").says(remedy).says("NO GPU FOUND");
    fs::write(board.path("mali.icd"), "libMali.so").unwrap();
    for driver in ["lib/libMali.so", "mali.icd"] {
        board.measure(&format!("--driver {driver}"), 2).says(remedy);
    }
}

#[test]
fn a_library_that_lacks_another_is_broken_and_not_absent() {
    let board = Board::with_pocl();
    board.compile("lib/libneeded.so", "", "");
    board.compile("lib/libPVROCL.so", "", "-lneeded");
    fs::remove_file(board.path("lib/libneeded.so")).unwrap();
    board.command("devices").exits(0).says("libPVROCL.so: cannot be loaded: libneeded.so");
}

#[test]
fn the_hint_for_mesa_fits_the_loaded_module_and_what_is_done_already() {
    for (module, driver) in [("v3d", "v3d"), ("msm", "freedreno"), ("panthor", "panfrost")] {
        let board = Board::bare();
        fs::create_dir_all(board.path(&format!("machine/sys/module/{module}"))).unwrap();
        let printed = board.refusal(&[("RUSTICL_ENABLE", "llvmpipe")]);
        printed.says(&format!("set RUSTICL_ENABLE={driver}"));
        assert_eq!(printed.all().contains("panfrost"), driver == "panfrost");
        assert!(!printed.all().contains("mali0"));

        fs::write(board.path("lib/libRusticlOpenCL.so.1"), "").unwrap();
        assert!(!board.refusal(&[("RUSTICL_ENABLE", driver)]).says("try a newer one").all().contains("RUSTICL_ENABLE"));
    }
}

#[test]
fn a_gpu_that_works_gets_no_remedy() {
    let board = Board::bare();
    board.register("rusticl", "identity=g13p0");
    fs::create_dir_all(board.path("machine/sys/module/panthor")).unwrap();
    assert!(!board.command("devices").exits(0).says("panthor").all().contains("RUSTICL_ENABLE"));
}

#[test]
fn two_libraries_with_the_same_strings_are_two_drivers() {
    let board = Board::bare();
    let mut library = fs::read(board.install("old.so", "identity=g13p0")).unwrap();
    // The note of a 20-byte build id: the lengths of its name and of the id, its type, and its name.
    let note = b"\x04\0\0\0\x14\0\0\0\x03\0\0\0GNU\0";
    let start = library.windows(note.len()).position(|bytes| bytes == note).unwrap();
    library[start + note.len()..][..20].fill(0xab);
    fs::write(board.install("new.so", "identity=g13p0"), &library).unwrap();
    // With another type of note, there is no build id.
    library[start + 8] = 0x7f;
    fs::write(board.install("no-id.so", "identity=g13p0"), &library).unwrap();
    library.push(0);
    fs::write(board.install("no-id-patched.so", "identity=g13p0"), &library).unwrap();
    board.compile("wrapper.so", "", "-L. -l:new.so -Wl,-rpath,$ORIGIN");

    let id = |driver: &str| {
        let listing = board.command(&format!("devices --json --driver {driver}")).exits(0).json();
        listing["devices"][0]["library_id"].as_str().unwrap().to_owned()
    };
    assert_eq!([id("new.so"), id("wrapper.so")], ["ab".repeat(20), "ab".repeat(20)]);
    assert_ne!(id("no-id.so"), id("no-id-patched.so"));

    for driver in ["old", "new"] {
        board.measure(&format!("--driver {driver}.so --label {driver}"), 0);
    }
    board.command("compare old new").exits(3).says(&format!("driver build: {} -> abab", id("old.so")));
}
