//! The worker as a process: its streams, its environment and its end.

use std::{
    ffi::OsStr,
    fs::File,
    io,
    os::{fd::AsFd, unix::process::ExitStatusExt},
    process::{self, ExitStatus},
    sync::mpsc::{self, Receiver},
    thread,
};

use rustix::{
    io::retry_on_intr,
    process::{Pid, Signal, WaitOptions, set_parent_process_death_signal, waitpid},
};

use crate::{
    case::ProblemKind,
    protocol::{self, Message, Reply},
};

/// Keeps standard output for the protocol, and sends what drivers print there to standard error.
pub fn take_stdout() -> io::Result<File> {
    let private = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(private.into())
}

/// Returns in a child process, which does the work. This one stays behind to report the child's death, so that a
/// driver's crash can be told from a lost connection. Only to be called while there is one thread.
pub fn fork_under_watch(output: &mut File) -> io::Result<()> {
    // SAFETY: with a single thread, the child is a sound copy.
    let child = match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        0 => {
            // An emulator may lack this call. The end of its input ends the child all the same.
            let _ = set_parent_process_death_signal(Some(Signal::KILL));
            return Ok(());
        }
        child => Pid::from_raw(child),
    };
    // If SIGCHLD is ignored, this still waits for the child, but gives no status.
    let waited = retry_on_intr(|| waitpid(child, WaitOptions::empty())).ok().flatten();
    let status = ExitStatus::from_raw(waited.map_or(0, |(_, status)| status.as_raw()));
    // These signals come from the user.
    if !matches!(status.signal(), Some(libc::SIGINT | libc::SIGTERM | libc::SIGHUP)) {
        let hint = if status.signal() == Some(libc::SIGKILL) { "; if memory ran out, lower --max-memory" } else { "" };
        let _ = protocol::send(
            output,
            &Reply::<()>::Err(ProblemKind::Crashed.because(format!("the worker ended ({status}){hint}"))),
        );
    }
    process::exit(0)
}

/// glibc raises its thresholds as blocks are freed, so a program with one frame size stops faulting after its first
/// frame. This sets them where they end, so that a case does not depend on the ones before it. A user's own settings stand.
pub fn steady_malloc() {
    #[cfg(target_env = "gnu")]
    if !std::env::vars_os().any(|(name, value)| {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        // Any of these stops glibc from raising the thresholds.
        ["MMAP_THRESHOLD", "TRIM_THRESHOLD", "MMAP_MAX", "TOP_PAD"].iter().any(|setting| {
            name == format!("MALLOC_{setting}_")
                || (name == "GLIBC_TUNABLES" && value.contains(&setting.to_lowercase()))
        })
    }) {
        const HIGHEST_THRESHOLD: libc::c_int = if usize::BITS == 64 { 32 << 20 } else { 512 << 10 };
        // SAFETY: `mallopt` only changes a setting.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, HIGHEST_THRESHOLD);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * HIGHEST_THRESHOLD);
        }
    }
}

/// Reads on a thread of its own, so that the end of input ends the process even while a driver hangs. Its last
/// message tells a hang from a dead connection.
pub fn requests(mut output: File) -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let _ = protocol::messages(io::stdin().lock()).try_for_each(|message| sender.send(message));
        let _ = protocol::send(&mut output, &protocol::Notice::InputEnded);
        // SAFETY: always sound. It skips the drivers' exit handlers, which may crash or hang and have nothing to save.
        unsafe { libc::_exit(0) }
    });
    receiver
}

/// Once a driver is loaded, only for a variable that is set already.
pub fn set_env(name: &str, value: impl AsRef<OsStr>) {
    // SAFETY: until a driver loads, the only other thread reads standard input and never the environment. After
    // that, glibc and Bionic replace a value by storing one pointer, and free nothing that `getenv` may be reading.
    unsafe { std::env::set_var(name, value) }
}
