//! What to measure and how to label it: the options that `run`, `ab` and `cargo bench` share.

use anyhow::Result;
use clap::{Args, value_parser};
use jiff::Timestamp;

use crate::{
    case::{Case, Flag, Job, METHOD_REVISION, Method, Named, Selection, Sizes, Suite, Variant, parse_amount},
    measure::{
        self, Launcher,
        devices::{self, Target},
        rounds::Side,
    },
    report,
    setup::Device,
    store::{Environment, FORMAT_VERSION, MOST_ROUNDS, Out, Writer},
    text::remark,
    units::Bytes,
};

const DEFAULT_ROUNDS: u32 = 10;

#[derive(Args, Debug)]
#[group(id = "filters")]
#[command(next_help_heading = "Cases")]
pub struct Filters {
    /// quick, standard or full [default: standard]
    #[arg(long, env = "CLBANDWIDTH_SUITE", value_parser = Suite::parse)]
    suite: Option<Suite>,
    /// Only these jobs, such as upload,download
    #[arg(long, env = "CLBANDWIDTH_JOB", value_delimiter = ',', value_parser = Job::parse)]
    job: Vec<Job>,
    /// Only these methods, such as read-write,map
    #[arg(long, env = "CLBANDWIDTH_METHOD", value_delimiter = ',', value_parser = Method::parse)]
    method: Vec<Method>,
    /// Only these flags, such as none,alloc-host-ptr
    #[arg(long, env = "CLBANDWIDTH_FLAG", value_delimiter = ',', value_parser = Flag::parse)]
    flag: Vec<Flag>,
    /// Only these variants, such as end-to-end,in-place
    #[arg(long, env = "CLBANDWIDTH_VARIANT", value_delimiter = ',', value_parser = Variant::parse)]
    variant: Vec<Variant>,
    /// Sizes and doubling ranges, such as 4KiB..32MiB or 64,8.3MB,1920x1080:nv12
    #[arg(long, env = "CLBANDWIDTH_SIZES", value_parser = |text: &str| text.parse::<Sizes>().map_err(|error| format!("{error:#}")))]
    sizes: Option<Sizes>,
}

impl Filters {
    pub fn cases(&self) -> Result<Vec<Case>> {
        let selection = Selection {
            suite: self.suite.unwrap_or(Suite::Standard),
            jobs: self.job.clone(),
            methods: self.method.clone(),
            flags: self.flag.clone(),
            variants: self.variant.clone(),
            sizes: self.sizes.clone(),
        };
        selection.cases()
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Measuring")]
pub struct Sweep {
    /// A number from `devices`, part of a name, gpu or cpu [default: the first GPU]
    #[arg(long, env = "CLBANDWIDTH_DEVICE")]
    device: Option<String>,
    /// Passes over the cases, each in a fresh process; a verdict needs 5 [default: 10]
    #[arg(long, env = "CLBANDWIDTH_ROUNDS", value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MOST_ROUNDS)))]
    rounds: Option<u32>,
    /// A name for this run, which `compare` accepts
    #[arg(long, env = "CLBANDWIDTH_LABEL", value_name = "TEXT")]
    label: Option<String>,
    /// A name for this board, to keep identical boards apart
    #[arg(long, env = "CLBANDWIDTH_BOARD", value_name = "NAME")]
    pub board: Option<String>,
    /// The most memory for arrays and buffers [default: three quarters of what is free]
    #[arg(long, env = "CLBANDWIDTH_MAX_MEMORY", value_name = "SIZE", value_parser = parse_amount)]
    max_memory: Option<Bytes>,
    /// Sets the order of the cases [default: random]
    #[arg(long, env = "CLBANDWIDTH_SEED", value_name = "N")]
    seed: Option<u32>,
    #[arg(skip)]
    earlier_device: Option<Device>,
}

impl Sweep {
    /// What the user has left open is as it was in an earlier run.
    pub fn follow(&mut self, earlier: &Environment) {
        self.rounds = self.rounds.or(Some(earlier.rounds.clamp(DEFAULT_ROUNDS, MOST_ROUNDS)));
        self.board = self.board.take().or(earlier.board.clone());
        self.earlier_device = Some(earlier.setup.device.clone());
    }

    pub fn target(&self, mut launcher: Launcher) -> Result<Target> {
        launcher.settings.max_memory = self.max_memory;
        let target = devices::choose(&launcher, self.device.as_deref(), self.earlier_device.as_ref())?;
        remark(format!("Measuring {}", report::devices::title(&target.device)));
        Ok(target)
    }

    pub fn environment(&self, target: &Target, cases: Vec<Case>) -> Result<Environment> {
        Ok(Environment {
            format_version: FORMAT_VERSION,
            method_revision: METHOD_REVISION,
            revisions: crate::case::revisions(),
            tool_version: env!("CARGO_PKG_VERSION").into(),
            started: Timestamp::now(),
            label: self.label.clone(),
            board: self.board.clone(),
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..)),
            rounds: self.rounds.unwrap_or(DEFAULT_ROUNDS),
            setup: measure::describe(target)?,
            cases,
            ..Environment::default()
        })
    }
}

/// Makes a new run's folder.
pub fn begin(out: &Out, target: Target, environment: Environment) -> Result<Side> {
    let writer = Writer::create(out, environment)?;
    let run = writer.run();
    run.environment.setup.machine.governor_advice().into_iter().for_each(remark);
    remark(format!(
        "{} cases, {} rounds, into {}",
        run.environment.cases.len(),
        run.environment.rounds,
        run.folder.display()
    ));
    Ok(Side { target, writer })
}
