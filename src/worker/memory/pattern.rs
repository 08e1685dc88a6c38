//! The data that moves: pseudo-random words that host and device can each compute at the speed of memory. So either
//! can check every byte without a second transfer. `kernels/transfer.cl` has the device's half.

use std::{
    array,
    hint::black_box,
    iter,
    ops::{BitXor, Shr},
};

use bytemuck::cast;
use wide::u32x16;

use crate::{case::ProblemKind, protocol::Reply};

/// 2^32 over the golden ratio. Being odd, it visits every word before it repeats one.
const STEP: u32 = 0x9e37_79b9;

#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    start: u32,
    step: u32,
    flip: u32,
}

impl Pattern {
    pub fn random() -> Self {
        Self { start: fastrand::u32(..), step: STEP, flip: 0 }
    }

    pub fn repeating(word: u32) -> Self {
        Self { start: 0, step: 0, flip: word }
    }

    /// The same data with every bit changed.
    pub fn inverted(self) -> Self {
        Self { flip: !self.flip, ..self }
    }

    /// What follows the first `bytes`, a multiple of 4.
    pub fn after(self, bytes: usize) -> Self {
        Self { start: self.start.wrapping_add(self.step.wrapping_mul((bytes / 4) as u32)), ..self }
    }

    pub fn kernel_argument(self) -> [u32; 3] {
        [self.start, self.step, self.flip]
    }

    pub fn byte(self, offset: usize) -> u8 {
        mix(self.after(offset).start, self.flip).to_le_bytes()[offset % 4]
    }

    /// The pattern in explicit vectors. Left to the compiler, these loops were bound by arithmetic and not by memory.
    fn lines(self) -> impl Iterator<Item = u32x16> {
        let mut counters = u32x16::from_array(array::from_fn(|word| self.after(4 * word).start));
        let (step, flip) = (u32x16::splat(self.step.wrapping_mul(16)), u32x16::splat(self.flip));
        iter::repeat_with(move || {
            let line = mix(counters, flip);
            counters += step;
            line
        })
    }

    pub fn fill(self, memory: &mut [u8]) {
        let (whole, rest) = memory.as_chunks_mut::<64>();
        for (place, line) in whole.iter_mut().zip(self.lines()) {
            *place = cast(line);
        }
        for (at, byte) in (size_of_val(whole)..).zip(rest) {
            *byte = self.byte(at);
        }
    }

    /// Checks every byte of `piece`, which stands at `offset`, a multiple of 4, in the data.
    pub fn expect(self, offset: usize, piece: &[u8]) -> Reply<()> {
        let (whole, _) = piece.as_chunks::<64>();
        let pairs = whole.iter().zip(self.after(offset).lines());
        let differences =
            pairs.fold(u32x16::ZERO, |bits, (&actual, expected)| bits | (expected ^ cast::<_, u32x16>(actual)));
        let suspect = if differences == u32x16::ZERO { size_of_val(whole) } else { 0 };
        (suspect..piece.len()).try_for_each(|at| expect_byte(offset + at, self.byte(offset + at), piece[at]))
    }
}

fn mix<Words: Copy + BitXor<Output = Words> + Shr<u32, Output = Words>>(counter: Words, flip: Words) -> Words {
    counter ^ (counter >> 15) ^ flip
}

/// What a host that works in place does with a download.
pub fn read_every_byte(memory: &[u8]) {
    let (whole, rest) = memory.as_chunks::<64>();
    black_box(whole.iter().fold(u32x16::ZERO, |sum, &line| sum ^ cast::<_, u32x16>(line)));
    black_box(rest.iter().fold(0, |sum, byte| sum ^ byte));
}

pub fn expect_byte(offset: usize, expected: u8, actual: u8) -> Reply<()> {
    if expected == actual {
        return Ok(());
    }
    Err(ProblemKind::WrongData.because(format!("at offset {offset}: expected {expected:#04x}, actual {actual:#04x}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_changed_byte_is_found_wherever_it_is() {
        fastrand::seed(1);
        for _ in 0..500 {
            let (pattern, offset) = (Pattern::random(), 4 * fastrand::usize(..1000));
            let mut memory = vec![0; fastrand::usize(1..300)];
            pattern.after(offset).fill(&mut memory);
            assert_eq!(pattern.expect(offset, &memory), Ok(()));

            let at = fastrand::usize(..memory.len());
            memory[at] ^= fastrand::u8(1..);
            let note = pattern.expect(offset, &memory).unwrap_err().note;
            assert!(note.starts_with(&format!("at offset {}:", offset + at)), "{note}");
        }
    }
}
