//! What all the tests share: a scratch folder, the binary, the drivers and a run's files.

use std::{
    collections::BTreeSet,
    env, fs,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
    sync::{LazyLock, Once},
    thread,
    time::{Duration, Instant},
};

use regex::Regex;
use serde::{Deserialize, de::DeserializeOwned};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_clbandwidth");
pub const POCL_ICD: &str = "/etc/OpenCL/vendors/pocl.icd";

/// The library in tests/driver. Only cargo knows where it puts a library, so it is asked to build this one.
pub fn test_driver() -> PathBuf {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--locked", "--package", "clbandwidth-test-driver", "--message-format", "json"]);
        let messages = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).exits(0).stdout;
        let mut messages = messages.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let library =
            messages.find(|message| message["target"]["kind"][0] == "cdylib" && message["fresh"].is_boolean());
        library.unwrap()["filenames"][0].as_str().unwrap().into()
    });
    LIBRARY.clone()
}

/// An `--out` folder that is deleted after the test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// A program to be run in this folder, with none of the user's settings. `arguments` are shell words.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            if ["CLBANDWIDTH_", "TEST_DRIVER"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        // The machine's own governors would bring a warm-up, and its heat warnings.
        command.env("CLBANDWIDTH_MACHINE_ROOT", self.path().join("machine"));
        command.current_dir(self.path()).args(shell_words::split(arguments).unwrap());
        command
    }

    /// `clbandwidth ARGUMENTS`, with whatever drivers the machine has.
    pub fn command(&self, arguments: &str) -> Command {
        self.program(BINARY, arguments)
    }

    /// `clbandwidth ARGUMENTS` on real PoCL.
    pub fn on_pocl(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.args(["--driver", POCL_ICD]);
        command
    }

    /// `clbandwidth ARGUMENTS` on the test driver, which follows `rules`.
    pub fn on_test_driver(&self, rules: &str, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.arg("--driver").arg(test_driver()).env("TEST_DRIVER", rules);
        command
    }

    /// As `on_test_driver`, with two devices and the stand-ins for a DMA heap and Android, so that every series can run.
    pub fn fully_equipped(&self, rules: &str, arguments: &str) -> Command {
        let mut command = self.on_test_driver(rules, arguments);
        command.env("POCL_DEVICES", "pthread pthread");
        command.env("LD_PRELOAD", test_driver()).env("CLBANDWIDTH_DMA_HEAP", "/dev/null");
        command.env("CLBANDWIDTH_ANDROID_LIBRARY", test_driver());
        command
    }

    /// Resumes the only run on the test driver.
    pub fn resume(&self, rules: &str) -> Command {
        let mut command = self.on_test_driver(rules, "run");
        command.arg("--resume").arg(self.run());
        command
    }

    /// Fills PoCL's cache, so that a short `--timeout` is not spent on compiling.
    pub fn with_kernels_compiled(&self) -> &Self {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| drop(Self::new().on_test_driver("", "run --suite full --sizes 4KiB --rounds 1").exits(0)));
        self
    }

    /// A copy of the test driver under another name, which follows `rules` whatever the environment.
    pub fn install_driver(&self, name: &str, rules: &str) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(test_driver(), &path).unwrap();
        fs::write(self.path().join(format!("{name}.rules")), rules).unwrap();
        path
    }

    /// The folders of all runs, by name.
    pub fn runs(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path().join("results")).into_iter().flatten();
        let mut runs: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
        runs.sort();
        runs
    }

    /// The folder of the only run.
    #[track_caller]
    pub fn run(&self) -> PathBuf {
        let [run] = self.runs().try_into().expect("exactly one run");
        run
    }

    /// The only run's `rounds.csv`.
    #[track_caller]
    pub fn rows(&self) -> Vec<Row> {
        read_csv(&self.run().join("rounds.csv"))
    }

    /// How many rows a run that may still be going on has written.
    pub fn rows_so_far(&self) -> usize {
        let file = self.runs().first().and_then(|run| fs::read(run.join("rounds.csv")).ok());
        file.unwrap_or_default().iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1)
    }

    /// The processes that were started in this folder and are still running.
    pub fn processes(&self) -> Vec<i32> {
        let here = self.path().canonicalize().unwrap();
        let ids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        ids.filter(|id| fs::read_link(format!("/proc/{id}/cwd")).is_ok_and(|folder| folder == here)).collect()
    }

    #[track_caller]
    pub fn expect_no_orphans(&self) {
        eventually("every worker is gone", || self.processes().is_empty());
    }

    /// Checks that the only run is finished, and has one row for each planned case in each round.
    #[track_caller]
    pub fn expect_every_row(&self) {
        let (environment, rows) = (self.environment(), self.rows());
        assert_eq!(environment["finished"], true);
        let planned = environment["cases"].as_array().unwrap().len() * environment["rounds"].as_u64().unwrap() as usize;
        let distinct: BTreeSet<_> = rows.iter().map(|row| (row.round, row.series(), row.bytes)).collect();
        assert_eq!((rows.len(), distinct.len()), (planned, planned));
    }

    /// The only run's `summary.csv`.
    #[track_caller]
    pub fn summary(&self) -> Vec<Row> {
        read_csv(&self.run().join("summary.csv"))
    }

    /// The only run's `environment.json`.
    #[track_caller]
    pub fn environment(&self) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.run().join("environment.json")).unwrap()).unwrap()
    }
}

/// Waits for something that another process does. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !happened() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A command in a process group of its own, which is killed if the test fails first.
pub struct Background(Child);

impl Background {
    pub fn start(command: &mut Command) -> Self {
        // Tests that a script starts in the background ignore SIGINT, and would pass that on.
        let heed_ctrl_c = || {
            // SAFETY: `signal` takes no pointers here, and is safe between fork and exec.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: as above.
        unsafe { command.pre_exec(heed_ctrl_c) };
        Self(command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn signal(&self, signal: i32) {
        send(signal, self.0.id() as i32);
    }

    /// As a terminal sends Ctrl-C.
    pub fn signal_with_workers(&self, signal: i32) {
        send(signal, -(self.0.id() as i32));
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        eventually("the command ends", || self.has_ended());
        self.0.wait().unwrap()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if !self.has_ended() {
            self.signal_with_workers(libc::SIGKILL);
            let _ = self.0.wait();
        }
    }
}

pub fn send(signal: i32, process: i32) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(process, signal) };
}

/// A row of `rounds.csv` or `summary.csv`, read without the product's help. A column that the file lacks is `None`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Row {
    pub round: Option<u32>,
    pub job: String,
    pub method: String,
    pub flag: String,
    pub variant: String,
    pub bytes: u64,
    pub status: String,
    pub seconds: Option<f64>,
    pub worst_seconds: Option<f64>,
    pub device_seconds: Option<f64>,
    pub gb_per_s: Option<f64>,
    pub note: String,
}

impl Row {
    pub fn moves_bytes(&self) -> bool {
        !self.is("(map-call|launch|host/wake)/.*")
    }

    pub fn series(&self) -> String {
        format!("{}/{}/{}/{}", self.job, self.method, self.flag, self.variant)
    }

    /// Whether the whole id of its series matches a regular expression.
    pub fn is(&self, pattern: &str) -> bool {
        Regex::new(&format!("^(?:{pattern})$")).unwrap().is_match(&self.series())
    }
}

/// Checks that the series that match `pattern` have `status` and no figure, that there are some, and that all others
/// are `ok`.
#[track_caller]
pub fn expect_only<'a>(rows: impl IntoIterator<Item = &'a Row>, pattern: &str, status: &str) {
    let (touched, others): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.is(pattern));
    assert!(!touched.is_empty(), "no series matches {pattern}");
    for row in touched {
        assert_eq!((&*row.status, row.seconds, row.gb_per_s), (status, None, None), "{pattern}: {row:?}");
    }
    for row in others {
        assert!(row.status == "ok" && row.seconds.is_some(), "not only {pattern}: {row:?}");
    }
}

#[track_caller]
pub fn read_csv<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let mut reader = csv::Reader::from_path(path).unwrap();
    reader.deserialize().collect::<Result<_, _>>().unwrap()
}

/// What a finished command printed.
#[derive(Debug)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    /// Checks that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.all().contains(text), "{text:?} is not in:\n{}", self.all());
        self
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Standard output, which must be JSON and nothing else.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}

impl From<&Output> for Printed {
    fn from(output: &Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

pub trait Exits {
    /// Runs the command to its end, and checks its exit code.
    fn exits(&mut self, code: i32) -> Printed;
}

impl Exits for Command {
    #[track_caller]
    fn exits(&mut self, code: i32) -> Printed {
        let output = self.output().unwrap();
        let printed = Printed::from(&output);
        assert_eq!(output.status.code(), Some(code), "{self:?} printed:\n{}", printed.all());
        printed
    }
}
