//! Timing cases on one device, with a new worker whenever the last one is gone.

use anyhow::{Result, bail, ensure};

use super::{
    Link, clocks,
    devices::Target,
    health::{Health, is_fatal},
};
use crate::{
    case::{Case, Problem, ProblemKind},
    protocol::{self, Effort, Reply, Request, Samples},
    setup::{Machine, Setup},
    store::Row,
    text::remark,
};

/// How often in a row a worker may fail to open the device, or be lost, before there is no point in going on.
const MOST_ATTEMPTS: usize = 3;

/// The set-up as it is now. It does not touch the driver.
pub fn describe(target: &Target) -> Result<Setup> {
    let mut link = target.launcher.start()?;
    Ok(Setup {
        device: target.device.clone(),
        machine: link.ask(&protocol::ReadMachine)?,
        tuning: link.ask(&protocol::ReadTuning)?,
    })
}

pub struct Session<'a> {
    target: &'a Target,
    /// A worker with the device open.
    link: Option<Link>,
    health: Health,
    /// Since the last start that worked.
    failed_starts: Vec<Problem>,
    /// Not once the driver has failed at it, which would otherwise cost every case.
    warms_up: bool,
    /// The machine under load, since the last round ended.
    readings: Vec<Machine>,
}

impl<'a> Session<'a> {
    /// `earlier` is what the run holds already.
    pub fn new(target: &'a Target, earlier: &[Row]) -> Self {
        let mut health = Health::default();
        earlier.iter().for_each(|row| health.note(row.case, &row.outcome));
        Self { target, link: None, health, failed_starts: Vec::new(), warms_up: true, readings: Vec::new() }
    }

    /// For work that must find the clocks as a product would.
    pub fn without_warm_up(target: &'a Target) -> Self {
        Self { warms_up: false, ..Self::new(target, &[]) }
    }

    /// The next case will get a fresh process. Returns the machine as it was seen under load.
    pub fn end_worker(&mut self) -> Vec<Machine> {
        self.readings.extend(self.link.take().and_then(|mut link| link.ask(&protocol::ReadMachine).ok()));
        std::mem::take(&mut self.readings)
    }

    /// The inner error is the case's outcome. The outer one means that measuring cannot go on.
    pub fn time(&mut self, case: Case, effort: Effort) -> Result<Reply<Samples>> {
        let reply = match self.health.reason_to_skip(case) {
            Some(problem) => Err(problem),
            None => self.ask(&protocol::Time(case, effort))?,
        };
        self.health.note(case, &reply);
        Ok(reply)
    }

    /// Asks a worker that has the device open, and another if the connection is lost. The errors are as for `time`.
    pub fn ask<R: Request>(&mut self, request: &R) -> Result<Reply<R::Answer>> {
        let mut losses = 0;
        loop {
            let (mut link, opened) = match self.link.take() {
                Some(link) => (link, Ok(())),
                None => self.open()?,
            };
            let is_open = opened.is_ok();
            let reply = opened.and_then(|()| link.ask(request));
            match &reply {
                Err(problem) if link.is_lost() => {
                    losses += 1;
                    ensure!(losses < MOST_ATTEMPTS, "{}", problem.note);
                    remark(format!("warning: {}; starting another", problem.note));
                    continue;
                }
                Err(problem) if !is_open || is_fatal(problem.kind) => {}
                _ => self.link = Some(link),
            }
            return Ok(reply);
        }
    }

    fn open(&mut self) -> Result<(Link, Reply<()>)> {
        if let Some(problem) = self.failed_starts.get(MOST_ATTEMPTS - 1) {
            bail!("the driver failed to start {MOST_ATTEMPTS} times in a row: {problem}");
        }
        let mut link = self.target.launcher.start()?;
        let opened = match link.ask(&protocol::Open(self.target.address)) {
            Ok(device) => {
                let known = &self.target.device;
                let same = device.name == known.name && device.same_driver(known);
                ensure!(
                    same,
                    "the device or its driver has changed during the run, to {} with {}",
                    device.name,
                    device.driver_name()
                );
                self.failed_starts.clear();
                match self.warms_up.then(|| clocks::warm_up(&mut link)).transpose() {
                    Ok(reading) => {
                        self.readings.extend(reading);
                        Ok(())
                    }
                    Err(problem) if link.is_lost() => Err(problem),
                    Err(problem) => self.give_up_warming(problem),
                }
            }
            Err(problem) if link.is_lost() => Err(problem),
            Err(problem) => {
                let problem = problem.kind.because(format!("while opening the device: {}", problem.note));
                self.failed_starts.push(problem.clone());
                Err(problem)
            }
        };
        Ok((link, opened))
    }

    /// A fault is a finding like any other at start-up, and goes to the case that was waiting. That case did not
    /// give wrong data itself, whatever the warm-up did.
    fn give_up_warming(&mut self, problem: Problem) -> Reply<()> {
        remark(format!("warning: going on without a warm-up, which ended in {problem}"));
        self.warms_up = false;
        match problem.kind.is_finding() {
            true => Err(ProblemKind::Failed.because(format!("the warm-up before this case ended in {problem}"))),
            false => Ok(()),
        }
    }
}
