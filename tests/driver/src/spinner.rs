//! CPU time that a driver wastes, in a call or on a thread of its own.

use std::hint::spin_loop;
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

/// Uses this much of the calling thread's CPU time, however busy the machine is.
pub fn burn(time: Duration) {
    let until = thread_time() + time;
    while thread_time() < until {}
}

fn thread_time() -> Duration {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is writable, and Linux always has this clock.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Has the driver's own thread spin until this long from now, as a pool does that waits for more work.
pub fn keep_spinning(time: Duration) {
    static DEADLINES: LazyLock<Sender<Instant>> = LazyLock::new(|| {
        let (sender, deadlines) = channel();
        thread::spawn(move || {
            for deadline in deadlines {
                while Instant::now() < deadline {
                    spin_loop();
                }
            }
        });
        sender
    });
    DEADLINES.send(Instant::now() + time).expect("the thread never ends");
}
