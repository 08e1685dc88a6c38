//! The worker as a process: its streams, its environment and its end.

use std::{
    ffi::OsStr,
    fs::File,
    io,
    os::fd::AsFd,
    sync::mpsc::{self, Receiver},
    thread,
};

use crate::protocol::{self, Message};

/// Keeps standard output for the protocol, and sends what drivers print there to standard error.
pub fn take_stdout() -> io::Result<File> {
    let private = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open, and no Rust object owns either.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(private.into())
}

/// Reads on a thread of its own, so that the end of input ends the process even while a driver hangs.
pub fn requests() -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let _ = protocol::messages(io::stdin().lock()).try_for_each(|message| sender.send(message));
        // SAFETY: always sound. It skips the drivers' exit handlers, which may crash or hang and have nothing to save.
        unsafe { libc::_exit(0) }
    });
    receiver
}

/// Only to be called before a driver is loaded.
pub fn set_env(name: &str, value: impl AsRef<OsStr>) {
    // SAFETY: until a driver loads, the only other thread reads standard input and never the environment.
    unsafe { std::env::set_var(name, value) }
}
