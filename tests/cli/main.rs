//! Tests that drive the real binary on a real driver (docs/testing.md).

mod advice;
mod bad_drivers;
mod browser;
mod chaos;
mod check;
mod chromium;
mod compare;
mod completions;
mod criterion_suite;
mod devices;
mod export;
mod field_reports;
mod gate;
mod history;
mod interruptions;
mod invented;
mod machine;
mod real_files;
mod report;
mod small_boards;
mod support;
mod sweep;
mod test_driver;
mod typed_input;
mod wrong_data;
