//! The environment variables that `ab` gives one side.
//!
//! The dynamic linker and the C library read theirs once, before `main`. So a worker that is given any variable
//! executes itself again with it.

use std::{
    convert::Infallible,
    env,
    ffi::CString,
    fs::{self, File},
    io,
    os::unix::ffi::OsStringExt,
    path::Path,
    ptr,
};

use itertools::Itertools;
use libloading::os::unix::{Library, RTLD_LAZY};

use super::process::set_env;
use crate::{
    case::ProblemKind,
    protocol::{Reply, Settings},
};

/// Carries the request that the restarted worker still has to answer.
const PENDING_START: &str = "CLBANDWIDTH_WORKER_START";
/// The beginnings of the names that glibc and Bionic read before `main`.
const READ_AT_START: [&str; 5] = ["LD_", "GLIBC_", "MALLOC_", "LIBC_", "SCUDO_"];

/// Its settings, if this process is a restarted worker.
pub fn pending_start() -> io::Result<Option<Settings>> {
    Ok(env::var(PENDING_START).ok().map(|settings| serde_json::from_str(&settings)).transpose()?)
}

/// Sets the variables. It returns only if there are none, or if the worker cannot be restarted, as under an emulator.
/// `output` is the stream to the parent.
pub fn set_and_restart(settings: &Settings, output: &File) -> Reply<()> {
    if settings.env.is_empty() {
        return Ok(());
    }
    settings.env.iter().for_each(|(name, value)| set_env(name, value));
    let Err(error) = restart(settings, output);
    let is_read_at_start = |name: &str| READ_AT_START.iter().any(|prefix| name.starts_with(prefix));
    match settings.env.iter().find(|(name, _)| is_read_at_start(name)) {
        Some((name, _)) => Err(ProblemKind::Failed.because(format!(
            "{name} cannot take effect, since the worker cannot execute itself again ({error}). Choose each side's \
             driver with --old-driver and --new-driver, or make two runs and compare them"
        ))),
        None => Ok(()),
    }
}

fn restart(settings: &Settings, output: &File) -> io::Result<Infallible> {
    let program = CString::new(env::current_exe()?.into_os_string().into_vec())?;
    // Unlike `env::args`, this is whole where the program was started as an argument of the dynamic linker.
    let command_line = fs::read("/proc/self/cmdline")?;
    let arguments = command_line.split_inclusive(|&byte| byte == 0).filter(|argument| argument.ends_with(&[0]));
    let arguments = arguments.map(|argument| argument.as_ptr().cast()).chain([ptr::null()]).collect_vec();
    set_env(PENDING_START, serde_json::to_string(settings)?);
    rustix::stdio::dup2_stdout(output)?;
    // `Command::exec` would hand a binary of another architecture to the shell, as a script.
    // SAFETY: the program and each argument end in NUL, and the list ends in a null pointer.
    unsafe { libc::execv(program.as_ptr(), arguments.as_ptr()) };
    let error = io::Error::last_os_error();
    rustix::stdio::dup2_stdout(io::stderr())?;
    Err(error)
}

/// The dynamic linker goes on without what it cannot find, and both sides would then measure the same driver.
pub fn check_effect(settings: &Settings) -> Reply<()> {
    for (name, value) in &settings.env {
        let ignored = match name.as_str() {
            "LD_PRELOAD" => entries(value, &[':', ' ']).find(|library| !is_loaded(library)).map(|library| {
                format!("LD_PRELOAD names {library:?}, which the worker's dynamic linker has not loaded")
            }),
            // Scripts append the folders that they inherit, and not all of those need exist.
            "LD_LIBRARY_PATH" => entries(value, &[':', ';'])
                .next()
                .filter(|folder| !folder.contains('$') && !Path::new(folder).is_dir())
                .map(|folder| {
                    format!("LD_LIBRARY_PATH begins with {folder:?}, which is no folder where the worker runs")
                }),
            _ => None,
        };
        if let Some(note) = ignored {
            return Err(ProblemKind::Failed.because(note));
        }
    }
    Ok(())
}

fn entries<'a>(list: &'a str, separators: &'static [char]) -> impl Iterator<Item = &'a str> {
    list.split(separators).filter(|entry| !entry.is_empty())
}

fn is_loaded(library: &str) -> bool {
    // SAFETY: with `RTLD_NOLOAD` no library is loaded, so none of its code runs.
    unsafe { Library::open(Some(library), RTLD_LAZY | libc::RTLD_NOLOAD) }.is_ok()
}
