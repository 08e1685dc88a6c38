//! `clbandwidth completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use super::Exit;

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  clbandwidth completions bash > ~/.local/share/bash-completion/completions/clbandwidth
  clbandwidth completions fish > ~/.config/fish/completions/clbandwidth.fish")]
pub struct Options {
    shell: Shell,
}

pub fn main(mut command: Command, options: Options) -> Result<Exit> {
    // Straight to standard output, a closed pipe would be a panic.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    let _ = io::stdout().write_all(&script);
    Ok(Exit::Clean)
}
