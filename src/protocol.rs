//! What a worker and its parent say to each other: one JSON message to a line.

use std::{
    io::{self, BufRead, Write},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    case::frame::{Frames, SpellPlan, Work, Workload},
    case::{self, Backing, Case, Check, Graded, Problem, SoakBatch, Soaked},
    setup::{Device, Machine, Tuning},
    units::{Bytes, Seconds},
};

/// Both ends must be the same build of the protocol and of the method.
pub fn version() -> String {
    let changes: u32 = case::revisions().values().sum();
    format!("{} (method revision {}.{changes})", env!("CARGO_PKG_VERSION"), case::METHOD_REVISION)
}

/// A worker's first message. It takes no settings from anywhere else.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Set before any driver loads.
    pub env: Vec<(String, String)>,
    pub driver: Option<String>,
    pub cpus: Option<String>,
    pub max_memory: Option<Bytes>,
    /// A second worker is alive at the same time, and needs half of the memory.
    pub has_partner: bool,
}

/// Where a device is among those that a worker's driver lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub platform: usize,
    pub device: usize,
}

/// What a parent may ask. The worker replies with the answer, or with the problem that it met.
pub trait Request: Clone + Into<AnyRequest> {
    type Answer: Serialize + DeserializeOwned;
}

macro_rules! requests {
    ($($(#[$doc:meta])* $name:ident $(($($field:ty),*))? -> $answer:ty;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Serialize, Deserialize)]
            pub struct $name $(($(pub $field),*))?;

            impl Request for $name {
                type Answer = $answer;
            }
        )*

        /// A request as it travels.
        #[derive(Debug, Serialize, Deserialize, derive_more::From)]
        pub enum AnyRequest { $($name($name)),* }
    };
}

requests! {
    Start(Settings) -> ();
    /// Loads none of them.
    FindDrivers -> Search;
    /// Loads the driver that the settings name.
    ListDevices -> Listing;
    /// Reads clocks and temperatures as they are now.
    ReadMachine -> Machine;
    ReadTuning -> Tuning;
    RunCheck(Address, Check) -> Graded;
    /// Gets a device ready to be timed.
    Open(Address) -> Device;
    Soak(SoakBatch) -> Soaked;
    Time(Case, Effort) -> Samples;
    /// Gets the open device ready for spells, and sizes the workload's work unless that has been done.
    PrepareFrames(Workload) -> Work;
    RunSpell(Workload, SpellPlan) -> Frames;
}

pub type Reply<T> = Result<T, Problem>;

/// What a worker may send that is no reply.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// Once in each [`Notice::PERIOD`], while its driver is compiling.
    Computing,
    /// Its last message, whatever its driver is doing.
    InputEnded,
}

impl Notice {
    pub const PERIOD: Duration = Duration::from_millis(200);
}

/// Where drivers may be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Search {
    /// Values for [`Settings::driver`], the likeliest first.
    pub drivers: Vec<String>,
    /// The folders that were searched for `.icd` files.
    pub folders: Vec<String>,
    /// Whether the user has ruled out all other drivers.
    pub exclusive: bool,
    /// What keeps this machine's GPU out of reach.
    pub obstacles: Vec<String>,
    /// What else to try on such a machine, if no GPU is found.
    pub remedies: Vec<String>,
}

/// What one driver offers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    /// The file that answers OpenCL calls.
    pub library: String,
    pub platforms: Vec<Platform>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Platform {
    pub name: String,
    pub devices: Reply<Vec<Reply<Device>>>,
}

/// How long to time a case: `transfers` times, and on until `fill` has passed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Effort {
    pub transfers: u64,
    pub fill: Seconds,
    /// Whether to check every byte afterwards. Each transfer's first and last byte are always checked.
    pub check: bool,
}

/// The times of single transfers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Samples {
    pub wall: Vec<Seconds>,
    /// The CPU time of each.
    pub cpu: Vec<Seconds>,
    /// Page faults for each transfer.
    pub faults: f64,
    pub backing: Option<Backing>,
    /// Only for the transfers whose events had believable times.
    pub device: Vec<Seconds>,
}

/// Tells messages from whatever a login script or a driver prints on the same stream.
const MARK: &str = "@clbandwidth ";

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    stream.write_all(format!("{MARK}{}\n", serde_json::to_string(message)?).as_bytes())?;
    stream.flush()
}

/// The messages on a stream, still to be decoded. A line that the stream's end cut short is none.
pub fn messages(mut stream: impl BufRead) -> impl Iterator<Item = Message> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        stream.read_until(b'\n', &mut line).ok()?;
        line.ends_with(b"\n").then_some(line)
    })
    .filter_map(|line| Some(Message(String::from_utf8_lossy(&line).split_once(MARK)?.1.to_owned())))
}

pub struct Message(String);

impl Message {
    pub fn decode<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }
}
