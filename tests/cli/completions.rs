//! Shell completions.

use std::fs;

use crate::support::{Exits, Scratch};

#[test]
fn bash_completes_the_options_of_a_command() {
    let out = Scratch::new();
    fs::write(out.path().join("script"), out.command("completions bash").exits(0).stdout).unwrap();
    let typed = "source ./script; COMP_WORDS=(clbandwidth run --sui); COMP_CWORD=2; _clbandwidth clbandwidth --sui run";
    assert_eq!(out.program("bash", &format!("-c '{typed}; echo $COMPREPLY'")).exits(0).stdout, "--suite\n");
}
