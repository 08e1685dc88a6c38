//! Tests that drive the real binary on a real driver (docs/testing.md).

mod support;
