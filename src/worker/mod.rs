//! The only code that loads a driver or looks at the machine, in a process of its own. All `unsafe` lives here.

mod bench;
mod check;
mod cl;
mod driver;
mod host;
mod job;
mod keep_alive;
mod kernels;
mod machine;
mod memory;
mod method;
mod process;
mod rig;
mod station;
mod stock;
mod timer;
mod variables;

use std::{fs::File, io};

use rig::Rig;

use crate::{
    case::ProblemKind,
    protocol::{self, Address, AnyRequest, Open, Reply, Request, RunCheck, Settings, Start, Time},
    setup::Device,
};

/// Answers requests until its input ends.
pub fn serve() -> io::Result<()> {
    let mut output = process::take_stdout()?;
    let pending_start = variables::pending_start()?;
    if pending_start.is_none() {
        protocol::send(&mut output, &protocol::version())?;
        process::fork_under_watch(&mut output)?;
    }
    process::steady_malloc();
    let mut worker = Worker::default();
    let requests = process::requests(output.try_clone()?);
    if let Some(settings) = pending_start {
        protocol::send(&mut output, &worker.start(settings))?;
    }
    for message in requests {
        let answer = keep_alive::while_answering(message.decode()?, &output, |request| worker.answer(request, &output));
        protocol::send(&mut output, &answer)?;
    }
    Ok(())
}

#[derive(Default)]
struct Worker {
    settings: Settings,
    rig: Option<Rig>,
    clocks: machine::ClockMeter,
}

impl Worker {
    fn answer(&mut self, request: AnyRequest, output: &File) -> Reply<serde_json::Value> {
        match request {
            AnyRequest::Start(request) => reply(request, |Start(settings)| {
                variables::set_and_restart(&settings, output)?;
                self.start(settings)
            }),
            AnyRequest::FindDrivers(request) => reply(request, |_| Ok(driver::search(&self.settings))),
            AnyRequest::ListDevices(request) => reply(request, |_| driver::list(&self.settings)),
            AnyRequest::ReadMachine(request) => reply(request, |_| Ok(machine::describe(&mut self.clocks))),
            AnyRequest::ReadTuning(request) => reply(request, |_| Ok(memory::tuning())),
            AnyRequest::RunCheck(request) => {
                reply(request, |RunCheck(address, check)| Ok(check::run(driver::open(&self.settings, address)?, check)))
            }
            AnyRequest::Open(request) => reply(request, |Open(address)| self.open(address)),
            AnyRequest::Time(request) => reply(request, |Time(case, effort)| self.device()?.time(case, effort)),
        }
    }

    fn device(&mut self) -> Reply<&mut Rig> {
        self.rig.as_mut().ok_or_else(|| ProblemKind::Failed.because("no device is open"))
    }

    fn open(&mut self, address: Address) -> Reply<Device> {
        let handle = driver::open(&self.settings, address)?;
        let device = driver::describe(handle)?;
        self.rig = Some(Rig::new(handle, device.clone(), &self.settings)?);
        self.clocks = machine::ClockMeter::start();
        Ok(device)
    }

    fn start(&mut self, settings: Settings) -> Reply<()> {
        variables::check_effect(&settings)?;
        machine::pin(settings.cpus.as_deref())?;
        self.settings = settings;
        Ok(())
    }
}

/// Makes a case or a check `unsupported` unless the device has what it needs.
fn require_support(present: bool, otherwise: &str) -> Reply<()> {
    present.then_some(()).ok_or_else(|| ProblemKind::Unsupported.because(otherwise))
}

/// Holds `answer` to the type that the request promises.
fn reply<R: Request>(request: R, answer: impl FnOnce(R) -> Reply<R::Answer>) -> Reply<serde_json::Value> {
    serde_json::to_value(answer(request)?).map_err(|error| ProblemKind::Failed.because(error.to_string()))
}
