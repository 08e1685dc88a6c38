//! Tells a driver that is compiling from one that hangs. With an empty shader cache, a small board can compile for
//! longer than the time-out.

use std::{
    fs::File,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use rustix::time::{ClockId, clock_gettime};

use crate::protocol::{self, AnyRequest, Notice};

/// Of a period. It is small, as other programs may take most of the CPU.
const LEAST_SHARE_OF_CPU: f64 = 0.02;

/// Answers the request. If a driver may compile for it, a [`Notice`] goes out for each period in which the process
/// has used the CPU. Nothing runs beside any other request, so no timing is disturbed.
pub fn while_answering<T>(request: AnyRequest, mut output: &File, answer: impl FnOnce(AnyRequest) -> T) -> T {
    if !matches!(request, AnyRequest::ListDevices(_) | AnyRequest::Open(_) | AnyRequest::RunCheck(_)) {
        return answer(request);
    }
    thread::scope(|scope| {
        let (_until_answered, answered) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut before = cpu_time();
            while answered.recv_timeout(Notice::PERIOD) == Err(RecvTimeoutError::Timeout) {
                let now = cpu_time();
                if now.saturating_sub(before) > Notice::PERIOD.mul_f64(LEAST_SHARE_OF_CPU) {
                    let _ = protocol::send(&mut output, &Notice::Computing);
                }
                before = now;
            }
        });
        answer(request)
    })
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}
