//! Tests that drive the real binary on a real driver (docs/testing.md).

mod bad_drivers;
mod chaos;
mod check;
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
mod small_boards;
mod support;
mod sweep;
mod test_driver;
mod wrong_data;
