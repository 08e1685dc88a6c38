//! An open device, which times one case after another.

use std::cell::OnceCell;

use cl3::ext::CL_DEVICE_TYPE_ALL;
use opencl3::{device::Device as ClDevice, platform::Platform};

use super::{
    bench::Bench,
    cl::{Call, is_short_of_memory},
    job,
    station::Station,
    stock::Stock,
    timer::Timer,
};
use crate::{
    case::{Case, Job, ProblemKind},
    protocol::{Effort, Reply, Samples, Settings},
    setup::Device,
    units::Bytes,
};

/// With this much kept from earlier cases, a driver that runs out of memory may not be to blame.
const HOARD: Bytes = Bytes::mib(256);
/// Keeping more for the next case would save some page faults, at many times the memory that any case needs.
const MOST_KEPT: Bytes = Bytes::gib(3);

pub struct Rig {
    stock: Stock,
    device: ClDevice,
    alone: Station,
    /// A second device changes how a driver treats buffers, so only `cross-device` sees it.
    with_peer: OnceCell<Reply<Station>>,
    last: Option<Case>,
}

impl Rig {
    pub fn new(device: ClDevice, described: Device, settings: &Settings) -> Reply<Self> {
        // The compiler takes its memory before the budget is set.
        let alone = Station::new(&[device.id()], described.kind)?;
        let stock = Stock::new(described, settings)?;
        Ok(Self { stock, device, alone, with_peer: OnceCell::new(), last: None })
    }

    pub fn time(&mut self, case: Case, effort: Effort) -> Reply<Samples> {
        match self.last.replace(case) {
            Some(last) if last.size != case.size => self.stock.this_size.clear(),
            Some(last) if last != case => self.stock.this_size.trim(|| self.stock.host_memory.used() > MOST_KEPT),
            _ => {}
        }
        let hoards = self.stock.host_memory.used() >= HOARD;
        match self.attempt(case, effort) {
            Err(problem) if problem.kind == ProblemKind::NoMemory || (hoards && is_short_of_memory(&problem)) => {
                self.stock.any_size.clear();
                self.attempt(case, effort)
            }
            outcome => outcome,
        }
    }

    fn attempt(&self, case: Case, effort: Effort) -> Reply<Samples> {
        let station = match case.series.job {
            Job::CrossDevice => self.with_peer.get_or_init(|| self.open_peer()).as_ref().map_err(Clone::clone)?,
            _ => &self.alone,
        };
        let mut timer = Timer::new(effort);
        let outcome = Bench::new(&self.stock, station, case).and_then(|bench| job::run(&bench, &mut timer));
        if outcome.as_ref().is_err_and(|problem| problem.kind != ProblemKind::Unsupported) {
            // A buffer may have been left mapped.
            station.settle();
            self.stock.this_size.clear();
        }
        outcome.map(|()| timer.into_samples())
    }

    fn open_peer(&self) -> Reply<Station> {
        let platform = Platform::new(self.device.platform().called("clGetDeviceInfo")?);
        let devices = platform.get_devices(CL_DEVICE_TYPE_ALL).called("clGetDeviceIDs")?;
        let peer = devices.into_iter().find(|&other| other != self.device.id());
        let peer = peer.ok_or_else(|| ProblemKind::Unsupported.because("the platform has no second device"))?;
        Station::new(&[self.device.id(), peer], self.stock.device.kind)
    }
}
