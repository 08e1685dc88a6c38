//! `clEnqueueFillBuffer`.

use std::ptr::{null, null_mut};

use super::route::*;
use crate::worker::cl::call;

pub fn mover<'a>(bench: &'a Bench) -> Mover<'a> {
    // The size must be a multiple of the pattern's.
    let width = if bench.size.is_multiple_of(4) { 4 } else { 1 };
    Box::new(move |queue, _, to, data| {
        let word: [u8; 4] = std::array::from_fn(|offset| data.byte(offset % width));
        call!(clEnqueueFillBuffer(
            queue.get(),
            to.mem.get(),
            word.as_ptr().cast(),
            width,
            0,
            bench.size,
            0,
            null(),
            null_mut()
        ))?;
        Ok(Pattern::repeating(u32::from_le_bytes(word)))
    })
}
