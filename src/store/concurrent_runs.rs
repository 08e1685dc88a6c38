//! Noticing other runs on the same machine, whichever folder they write to.
//!
//! Every measuring process holds a shared lock on one file in the temporary folder. One that arrives to find it held
//! adds a byte, which tells the others even if it is gone again before they look.

use std::{
    env,
    fs::{File, Permissions, TryLockError},
    io::{self, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    sync::OnceLock,
};

use itertools::Itertools;

use super::Environment;

const WARNING: &str = "another clbandwidth run was measuring at the same time, and the two disturbed each other";

/// One for the whole process, since the two sides of `ab` take turns.
static PRESENCE: OnceLock<io::Result<Presence>> = OnceLock::new();

/// Makes this process known to other runs, and adds a warning if it has met one since its first call.
pub fn warn_if_met(environment: &mut Environment) {
    let met = PRESENCE.get_or_init(|| Presence::announce(environment)).as_ref().is_ok_and(Presence::has_met_another);
    if met && !environment.warnings.iter().any(|warning| warning == WARNING) {
        environment.warnings.push(WARNING.into());
    }
}

struct Presence {
    file: File,
    length_on_arrival: u64,
}

impl Presence {
    fn announce(environment: &Environment) -> io::Result<Self> {
        // One host may drive several boards at once.
        let machine = &environment.setup.machine;
        let names = [&environment.board, &machine.board_model, &machine.cpu_model];
        let machine = names.into_iter().flatten().map(|name| super::name_part(name)).join("_");
        let path = env::temp_dir().join(format!("clbandwidth_{machine}.lock"));

        let mut options = File::options();
        options.append(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        let mut file = match options.clone().create_new(true).open(&path) {
            Ok(file) => file.set_permissions(Permissions::from_mode(0o666)).map(|()| file)?,
            Err(_) => options.open(&path)?,
        };
        let length_on_arrival = file.metadata()?.len();
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            file.write_all(b".")?;
        }
        // This fails only while the first to arrive is turning its own lock into a shared one.
        let _ = file.try_lock_shared();
        Ok(Self { file, length_on_arrival })
    }

    fn has_met_another(&self) -> bool {
        let _ = self.file.try_lock_shared();
        self.file.metadata().is_ok_and(|about| about.len() != self.length_on_arrival)
    }
}
