//! Tests that drive the real binary on a real driver (docs/testing.md).

mod bad_drivers;
mod chaos;
mod check;
mod completions;
mod criterion_suite;
mod devices;
mod field_reports;
mod interruptions;
mod machine;
mod small_boards;
mod support;
mod sweep;
mod test_driver;
mod wrong_data;
