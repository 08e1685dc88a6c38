//! The only code that loads a driver or looks at the machine, in a process of its own. All `unsafe` lives here.

mod check;
mod cl;
mod context;
mod device;
mod driver;
mod error;
mod frame;
mod host;
mod job;
mod keep_alive;
mod kernels;
mod machine;
mod memory;
mod method;
mod process;
mod resources;
mod timer;
mod usage;
mod variables;

use std::{fs::File, io};

use device::OpenDevice;

use crate::{
    case::{Case, ProblemKind},
    protocol::{
        self, Address, AnyRequest, Effort, Open, PrepareFrames, Reply, Request, RunCheck, RunSpell, Samples, Settings,
        Soak, Start, Time,
    },
    setup::Device,
    units::Bytes,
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
    keep_alive::send_to(output.try_clone()?);
    let mut worker = Worker::default();
    let requests = process::requests(output.try_clone()?);
    if let Some(settings) = pending_start {
        protocol::send(&mut output, &worker.start(settings))?;
    }
    for message in requests {
        let answer = worker.answer(message.decode()?, &output);
        protocol::send(&mut output, &answer)?;
    }
    Ok(())
}

#[derive(Default)]
struct Worker {
    settings: Settings,
    clocks: machine::ClockMeter,
    device: Option<OpenDevice>,
    /// Of the latest case.
    size: Bytes,
    frames: frame::FrameWorker,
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
            AnyRequest::Soak(request) => reply(request, |Soak(batch)| Ok(check::soak(self.device()?, batch)?)),
            AnyRequest::Time(request) => reply(request, |Time(case, effort)| self.time(case, effort)),
            AnyRequest::PrepareFrames(request) => {
                reply(request, |PrepareFrames(workload)| Ok(self.frames.prepare(self.device()?, &workload)?))
            }
            AnyRequest::RunSpell(request) => {
                reply(request, |RunSpell(workload, plan)| Ok(self.frames.run(self.device()?, &workload, plan)?))
            }
        }
    }

    fn device(&self) -> Reply<&OpenDevice> {
        self.device.as_ref().ok_or_else(|| ProblemKind::Failed.because("no device is open"))
    }

    fn time(&mut self, case: Case, effort: Effort) -> Reply<Samples> {
        if std::mem::replace(&mut self.size, case.size) != case.size {
            self.device()?.resources.pools.clear_one_size();
        }
        Ok(job::time(self.device()?, case, effort)?)
    }

    fn open(&mut self, address: Address) -> Reply<Device> {
        let handle = driver::open(&self.settings, address)?;
        let device = driver::describe(handle)?;
        self.device = Some(OpenDevice::new(handle, device.clone(), &self.settings)?);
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

/// Holds `answer` to the type that the request promises.
fn reply<R: Request>(request: R, answer: impl FnOnce(R) -> Reply<R::Answer>) -> Reply<serde_json::Value> {
    serde_json::to_value(answer(request)?).map_err(|error| ProblemKind::Failed.because(error.to_string()))
}
