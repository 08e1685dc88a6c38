//! What every entry point goes through: the rules that apply to it, and the reporting of errors.

use std::io::Write;
use std::sync::Once;
use std::time::{Duration, Instant};
use std::{ptr, slice, thread};

use opencl_sys::*;

use crate::bytes::Damage;
use crate::objects::{Handle, notify_contexts};
use crate::rules::{Effect, RULES, Rule, setting};
use crate::{identity, spinner};

pub type Outcome<T = ()> = Result<T, cl_int>;

pub fn require(condition: bool, error: cl_int) -> Outcome {
    if condition { Ok(()) } else { Err(error) }
}

/// Refuses what a specification forbids, and says why, since the error code alone would not.
pub fn forbid(condition: bool, what: &str) -> Outcome {
    if condition {
        eprintln!("test driver: refused {what}");
    }
    require(!condition, CL_INVALID_OPERATION)
}

pub struct Call {
    name: &'static str,
    size: usize,
    fired: Vec<&'static Rule>,
}

impl Call {
    pub fn to(name: &'static str) -> Self {
        Self::sized(name, 0)
    }

    pub fn sized(name: &'static str, size: usize) -> Self {
        Self::detailed(name, &[], size)
    }

    /// `details` are further names by which rules can pick the call out.
    pub fn detailed(name: &'static str, details: &[&str], size: usize) -> Self {
        static START: Once = Once::new();
        START.call_once(start);
        Self::matching(name, details, size)
    }

    /// A step inside a call, to which only the rules that name it apply.
    pub fn step(name: &'static str, size: usize) -> Outcome {
        let fired = RULES.iter().filter(|rule| rule.names_places() && rule.fires(name, &[], size)).collect();
        Self { name, size, fired }.misbehave()
    }

    pub fn query(name: &'static str, parameter: cl_uint) -> Self {
        match parameter {
            CL_DEVICE_NAME => Self::detailed(name, &["CL_DEVICE_NAME"], 0),
            _ => Self::detailed(name, &[&format!("{parameter:#06X}")], 0),
        }
    }

    fn matching(name: &'static str, details: &[&str], size: usize) -> Self {
        let fired = RULES.iter().filter(|rule| rule.fires(name, details, size)).collect();
        Self { name, size, fired }
    }

    pub fn rule(&self, effect: Effect) -> Option<&'static Rule> {
        self.fired.iter().copied().find(|r| r.effect == effect)
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.rule(effect).is_some()
    }

    pub fn damage(&self) -> Damage {
        Damage {
            lose: self.has(Effect::Lose),
            drop_last_byte: self.has(Effect::DropLastByte),
            corrupt: self.has(Effect::Corrupt),
            stale_line: self.has(Effect::StaleLine),
        }
    }

    /// Runs the body of a call that returns a status.
    pub fn status(self, body: impl FnOnce(&Self) -> Outcome) -> cl_int {
        self.run(body).err().unwrap_or(CL_SUCCESS)
    }

    /// Runs the body of a call that returns an object or a pointer.
    pub fn create(self, status: Option<&mut cl_int>, body: impl FnOnce(&Self) -> Outcome<Handle>) -> Handle {
        let outcome = self.run(body);
        put(status, outcome.err().unwrap_or(CL_SUCCESS));
        outcome.unwrap_or(ptr::null_mut())
    }

    /// Runs the body of a `clGet*Info` call, and hands its answer over.
    pub unsafe fn answer(
        self,
        (room, value, size): (usize, *mut u8, Option<&mut usize>),
        body: impl FnOnce(&Self) -> Outcome<Vec<u8>>,
    ) -> cl_int {
        self.status(|call| {
            let answer = body(call)?;
            put(size, answer.len());
            if !value.is_null() {
                require(room >= answer.len(), CL_INVALID_VALUE)?;
                value.copy_from(answer.as_ptr(), answer.len());
            }
            Ok(())
        })
    }

    fn run<T>(&self, body: impl FnOnce(&Self) -> Outcome<T>) -> Outcome<T> {
        let started = Instant::now();
        let outcome = self.misbehave().and_then(|()| body(self));
        self.linger(started);
        if let Err(code) = outcome
            && !self.has(Effect::NoCallback)
        {
            notify_contexts(&format!("test driver: {} gave {code}", self.name));
        }
        outcome
    }

    fn misbehave(&self) -> Outcome {
        for rule in &self.fired {
            match rule.effect {
                Effect::Error => return Err(rule.value()),
                Effect::Crash => die(libc::SIGSEGV),
                Effect::Abort => die(libc::SIGABRT),
                Effect::Hang => thread::sleep(Duration::MAX),
                Effect::Delay => thread::sleep(rule.seconds()),
                Effect::Burn => spinner::burn(rule.seconds()),
                Effect::Spin => spinner::keep_spinning(rule.seconds()),
                Effect::Log => self.log(&rule.value::<String>()),
                _ => {}
            }
        }
        Ok(())
    }

    fn log(&self, path: &str) {
        let line = format!("{} {} {}\n", std::process::id(), self.name, self.size);
        let file = std::fs::File::options().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(line.as_bytes())).expect("test driver: cannot write the log");
    }

    /// `slow` and `gbps` spin, because a sleep is too coarse for a transfer of microseconds.
    fn linger(&self, started: Instant) {
        if let Some(rule) = self.rule(Effect::Lasts) {
            thread::sleep(rule.seconds().saturating_sub(started.elapsed()));
        }
        for rule in &self.fired {
            let lasts = match rule.effect {
                Effect::Slow => started.elapsed().mul_f64(rule.value()),
                Effect::Gbps => Duration::from_secs_f64(self.size as f64 / 1e9 / rule.value::<f64>()),
                _ => continue,
            };
            while started.elapsed() < lasts {
                std::hint::spin_loop();
            }
        }
    }
}

fn start() {
    extern "C" fn exit() {
        let _ = Call::matching("exit", &[], 0).misbehave();
    }
    let plain = setting(Effect::Banner).map(|_| "test driver banner");
    if let Some(banner) = identity::current().banner.or(plain) {
        // SAFETY: the bytes are valid for their length.
        unsafe { libc::write(libc::STDOUT_FILENO, banner.as_ptr().cast(), banner.len()) };
    }
    // SAFETY: this library is never unloaded.
    unsafe { libc::atexit(exit) };
    let _ = Call::matching("start", &[], 0).misbehave();
}

/// Dies of the signal whatever handler is installed, and leaves no core file.
fn die(signal: libc::c_int) {
    // SAFETY: these calls take no pointers.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Fills in an optional result.
pub fn put<T>(place: Option<&mut T>, value: T) {
    if let Some(place) = place {
        *place = value;
    }
}

/// An array argument, which may be null.
pub unsafe fn list<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() { &[] } else { slice::from_raw_parts(first, count) }
}

/// A zero-terminated list of keys and values, which may be null.
pub unsafe fn properties(first: *const isize) -> Vec<(isize, isize)> {
    let keys = (0..).step_by(2);
    keys.take_while(|&at| !first.is_null() && *first.add(at) != 0)
        .map(|at| (*first.add(at), *first.add(at + 1)))
        .collect()
}

/// The answer to a query for numbers or handles.
pub fn values<T: Copy>(values: &[T]) -> Vec<u8> {
    // SAFETY: only types without padding are answers.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)).to_vec() }
}

pub fn value<T: Copy>(value: T) -> Vec<u8> {
    values(&[value])
}

pub fn text(text: impl AsRef<[u8]>) -> Vec<u8> {
    [text.as_ref(), b"\0"].concat()
}
