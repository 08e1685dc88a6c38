//! Tells a driver that is compiling from one that hangs. With an empty shader cache, a small board can compile for
//! longer than the time-out.

use std::{
    fs::File,
    sync::{
        OnceLock,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use rustix::time::{ClockId, clock_gettime};

use crate::protocol::{self, Notice};

/// Of a period. It is small, as other programs may take most of the CPU.
const LEAST_SHARE_OF_CPU: f64 = 0.02;

static OUTPUT: OnceLock<File> = OnceLock::new();

/// Names the stream that the parent reads.
pub fn send_to(output: File) {
    OUTPUT.get_or_init(|| output);
}

/// Does work in which a driver may compile. A [`Notice`] goes out for each period in which the process has used the
/// CPU. At all other times nothing runs here, so no timing is disturbed, and a transfer that spins is still a hang.
pub fn while_compiling<T>(work: impl FnOnce() -> T) -> T {
    let Some(mut output) = OUTPUT.get() else { return work() };
    thread::scope(|scope| {
        let (_until_done, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut before = cpu_time();
            while done.recv_timeout(Notice::PERIOD) == Err(RecvTimeoutError::Timeout) {
                let now = cpu_time();
                if now.saturating_sub(before) > Notice::PERIOD.mul_f64(LEAST_SHARE_OF_CPU) {
                    let _ = protocol::send(&mut output, &Notice::Computing);
                }
                before = now;
            }
        });
        work()
    })
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}
