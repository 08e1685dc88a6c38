//! Options that several commands share.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, Command, Parser};

use crate::{measure::Launcher, protocol::Settings, store::Out};

/// As [`Parser::parse_from`], but a variable that is empty, as a CI's unused input leaves it, counts as not set.
pub fn parse<T: Parser>(arguments: impl IntoIterator<Item = OsString>) -> T {
    fn without_empty_variables(command: Command) -> Command {
        let command = command.mut_subcommands(without_empty_variables);
        command.mut_args(|option| match option.get_env().and_then(env::var_os) {
            Some(value) if value.is_empty() => option.env(None),
            _ => option,
        })
    }
    let matches = without_empty_variables(T::command()).get_matches_from(arguments);
    T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

#[derive(Args, Debug)]
pub struct OutOption {
    /// The folder above results/ and plots/
    #[arg(long, global = true, env = "CLBANDWIDTH_OUT", value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

impl OutOption {
    pub fn folder(&self) -> Out {
        Out(self.out.clone())
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Driver")]
pub struct DriverOptions {
    /// Use only this driver: a vendor library or an .icd file
    #[arg(long, env = "CLBANDWIDTH_DRIVER", value_name = "PATH")]
    driver: Option<String>,
    /// The cores to run on, such as 4-7 [default: the big cores]
    #[arg(long, env = "CLBANDWIDTH_CPUS", value_name = "LIST")]
    cpus: Option<String>,
    /// Start workers with this command, such as "ssh board clbandwidth"
    #[arg(long, env = "CLBANDWIDTH_WORKER", value_name = "COMMAND")]
    worker: Option<String>,
    /// How long to wait for the driver before a case counts as hung, for each 256 MiB of its size
    #[arg(long, env = "CLBANDWIDTH_TIMEOUT", value_name = "SECONDS", default_value = "30", value_parser = parse_timeout)]
    timeout: Duration,
}

impl DriverOptions {
    /// `binary` is the `clbandwidth` that serves as the worker unless `--worker` says otherwise.
    pub fn launcher(&self, binary: &Path) -> Result<Launcher> {
        let command = match &self.worker {
            Some(words) => shell_words::split(words).context("cannot read --worker")?,
            None => vec![binary.to_string_lossy().into_owned()],
        };
        let settings = Settings { driver: self.driver.clone(), cpus: self.cpus.clone(), ..Settings::default() };
        Ok(Launcher { command, settings, timeout: self.timeout })
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!((0.01..=86_400.0).contains(&seconds), "give 0.01 to 86400 seconds");
    Ok(Duration::from_secs_f64(seconds))
}
