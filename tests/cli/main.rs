//! Tests that drive the real binary on a real driver (docs/testing.md).

mod check;
mod completions;
mod devices;
mod machine;
mod support;
