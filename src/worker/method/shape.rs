//! A size as a picture of four-byte pixels.

use crate::{case::ProblemKind, protocol::Reply};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
}

impl Shape {
    /// The shape nearest to a square that has exactly `size` bytes.
    pub fn of(size: usize) -> Reply<Self> {
        let pixels = size / 4;
        let height = (1..=pixels.isqrt()).rev().find(|&height| size.is_multiple_of(4 * height));
        let height = height
            .ok_or_else(|| ProblemKind::Unsupported.because("the size is not a whole number of four-byte pixels"))?;
        Ok(Self { width: pixels / height, height })
    }

    pub fn row_bytes(self) -> usize {
        4 * self.width
    }
}
