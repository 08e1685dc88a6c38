//! A device whose commands run on threads of its own while the application goes on.

use std::sync::{Condvar, Once};
use std::thread;

use opencl_sys::*;

use crate::rules::{Effect, setting};
use crate::schedule::{Command, PENDING, Pending};

/// Signalled when a command is flushed or ends.
static CHANGED: Condvar = Condvar::new();

/// A part of the device that runs one command at a time.
#[derive(Clone, Copy)]
enum Engine {
    Kernels,
    Transfers,
    Everything,
}

impl Engine {
    fn takes(self, command: &Command) -> bool {
        let is_kernel = command.event.command_type == CL_COMMAND_NDRANGE_KERNEL;
        match self {
            Self::Kernels => is_kernel,
            Self::Transfers => !is_kernel,
            Self::Everything => true,
        }
    }

    /// The oldest command that it could start now.
    fn next(self, pending: &Pending) -> Option<u64> {
        let is_ready = |command: &Command| command.flushed && !command.after.iter().any(|n| pending.contains_key(n));
        pending.iter().find(|(_, command)| self.takes(command) && is_ready(command)).map(|(&number, _)| number)
    }

    fn serve(self) {
        let mut pending = PENDING.lock().unwrap();
        loop {
            let Some(number) = self.next(&pending) else {
                pending = CHANGED.wait(pending).unwrap();
                continue;
            };
            let work = pending.get_mut(&number).and_then(|command| command.work.take());
            drop(pending);
            let ran = work.expect("only this engine runs it").run();
            pending = PENDING.lock().unwrap();
            let event = pending.remove(&number).expect("only this engine ends it").event;
            if let Err(code) = event.ran.get_or_init(|| ran).outcome {
                *event.queue.error.lock().unwrap() = Some(code);
            }
            CHANGED.notify_all();
        }
    }
}

pub fn is_on() -> bool {
    setting(Effect::Background).is_some()
}

/// Has the engines look for work. The first call starts them.
pub fn wake() {
    static START: Once = Once::new();
    START.call_once(|| {
        let engines: &[Engine] = match setting(Effect::Background).map(|rule| rule.value::<String>()).as_deref() {
            Some("overlap") => &[Engine::Kernels, Engine::Transfers],
            Some("serial") => &[Engine::Everything],
            _ => panic!("test driver: `background` is `overlap` or `serial`"),
        };
        for &engine in engines {
            thread::spawn(move || engine.serve());
        }
    });
    CHANGED.notify_all();
}

pub fn wait_until(is_done: impl Fn(&Pending) -> bool) {
    drop(CHANGED.wait_while(PENDING.lock().unwrap(), |pending| !is_done(pending)).unwrap());
}
