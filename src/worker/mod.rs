//! The only code that loads a driver or looks at the machine, in a process of its own. All `unsafe` lives here.

mod bench;
mod check;
mod cl;
mod driver;
mod host;
mod job;
mod kernels;
mod machine;
mod memory;
mod method;
mod process;
mod rig;
mod station;
mod stock;
mod timer;

use std::io;

use rig::Rig;
use serde::Serialize;

use crate::{
    case::ProblemKind,
    protocol::{self, Address, Reply, Request, Settings},
    setup::Device,
};

/// Answers requests until its input ends.
pub fn serve() -> io::Result<()> {
    let mut output = process::take_stdout()?;
    protocol::send(&mut output, &protocol::version())?;
    process::fork_under_watch(&mut output)?;
    process::steady_malloc();
    let mut worker = Worker::default();
    for message in process::requests(output.try_clone()?) {
        let request = message.decode()?;
        protocol::send(&mut output, &worker.answer(request))?;
    }
    Ok(())
}

#[derive(Default)]
struct Worker {
    settings: Settings,
    rig: Option<Rig>,
}

impl Worker {
    fn answer(&mut self, request: Request) -> Reply<serde_json::Value> {
        match request {
            Request::Start(settings) => encode(self.start(settings)?),
            Request::Search => encode(driver::search(&self.settings)),
            Request::List => encode(driver::list(&self.settings)?),
            Request::Machine => encode(machine::describe()),
            Request::Check(address, check) => encode(check::run(driver::open(&self.settings, address)?, check)),
            Request::Open(address) => encode(self.open(address)?),
            Request::Tuning => encode(memory::tuning()),
            Request::Time(case, effort) => match &mut self.rig {
                Some(rig) => encode(rig.time(case, effort)?),
                None => Err(ProblemKind::Failed.because("no device is open")),
            },
        }
    }

    fn open(&mut self, address: Address) -> Reply<Device> {
        let handle = driver::open(&self.settings, address)?;
        let device = driver::describe(handle)?;
        self.rig = Some(Rig::new(handle, device.clone(), &self.settings)?);
        Ok(device)
    }

    fn start(&mut self, settings: Settings) -> Reply<()> {
        for (name, value) in &settings.env {
            process::set_env(name, value);
        }
        machine::pin(settings.cpus.as_deref())?;
        self.settings = settings;
        Ok(())
    }
}

/// Makes a case or a check `unsupported` unless the device has what it needs.
fn require_support(present: bool, otherwise: &str) -> Reply<()> {
    present.then_some(()).ok_or_else(|| ProblemKind::Unsupported.because(otherwise))
}

fn encode(answer: impl Serialize) -> Reply<serde_json::Value> {
    serde_json::to_value(answer).map_err(|error| ProblemKind::Failed.because(error.to_string()))
}
