//! Text from users and drivers, made safe to show.

use std::{
    io::{self, Write},
    sync::LazyLock,
};

use regex::Regex;

/// One line with nothing that a terminal would act on: control characters and direction overrides are spelt out.
pub fn printable(text: &str) -> String {
    let acts = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.into() }).collect()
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
    write_lines(io::stdout().lock(), &text.to_string());
}

/// Prints progress, warnings and errors.
pub fn remark(text: impl ToString) {
    write_lines(io::stderr().lock(), &text.to_string());
}

fn write_lines(mut stream: impl Write, text: &str) {
    let _ = text.split('\n').try_for_each(|line| writeln!(stream, "{}", printable(line)));
}
