//! Text from users and drivers, made safe to show.

use std::{
    io::{self, Write},
    sync::{LazyLock, OnceLock},
};

use regex::Regex;

/// One line with nothing that a terminal would act on or XML forbids: such characters are spelt out. Those that JSON
/// leaves as they are get JSON's spelling, so that it stays valid when printed.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            ..' ' => line.extend(c.escape_default()),
            '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                line += &format!("\\u{:04x}", u32::from(c));
            }
            _ => line.push(c),
        }
    }
    line
}

/// Where a spreadsheet would see a formula begin. One that expects semicolons starts a cell after each.
static FORMULA: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(^|;)('?)([\s"']*[=+@-])"#).expect("a valid pattern"));

/// A CSV cell that no spreadsheet runs: [`printable`], with an apostrophe before whatever looks like a formula.
pub fn cell(text: &str) -> String {
    FORMULA.replace_all(&printable(text), "$1'$2$3").into_owned()
}

/// Takes the apostrophes of [`cell`] out again.
pub fn from_cell(text: &str) -> String {
    FORMULA.replace_all(text, "$1$3").into_owned()
}

/// Prints results. A reader that has gone (`| head`) is no reason to stop measuring or to change the exit code.
pub fn say(text: impl ToString) {
    match write_lines(io::stdout().lock(), &text.to_string()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(STDOUT_ERROR.set(error)),
        _ => {}
    }
}

static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// What kept some results from being printed.
pub fn stdout_error() -> Option<&'static io::Error> {
    STDOUT_ERROR.get()
}

/// Prints progress, warnings and errors.
pub fn remark(text: impl ToString) {
    let _ = write_lines(io::stderr().lock(), &text.to_string());
}

fn write_lines(mut stream: impl Write, text: &str) -> io::Result<()> {
    text.split('\n').try_for_each(|line| writeln!(stream, "{}", printable(line)))
}
