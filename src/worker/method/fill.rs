//! `clEnqueueFillBuffer`.

use super::transfer::*;

pub fn device_copy<'a>(case: &'a CaseContext) -> Result<DeviceCopy<'a>> {
    // The size must be a multiple of the pattern's.
    let width = if case.size.is_multiple_of(4) { 4 } else { 1 };
    Ok(Box::new(move |queue, _, to, data| {
        let word: [u8; 4] = std::array::from_fn(|offset| data.byte(offset % width));
        queue.fill(&to.mem, &word[..width], case.size)?;
        Ok(Pattern::repeating(u32::from_le_bytes(word)))
    }))
}
