//! The data that moves: pseudo-random words that host and device can each compute at the speed of memory. So either
//! can check every byte without a second transfer. `kernels/transfer.cl` has the device's half.

use std::{
    array, iter,
    ops::{BitXor, Shr},
    ptr,
};

use bytemuck::{cast, cast_slice, cast_slice_mut};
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

    /// As an ordinary loop writes: one word at a time. `memory` starts at a multiple of 4.
    pub fn fill_by_words(self, memory: &mut [u8]) {
        let (whole, rest) = memory.split_at_mut(memory.len() / 4 * 4);
        let mut counter = self.start;
        for word in cast_slice_mut::<_, u32>(whole) {
            // SAFETY: a reference is valid to write. Only volatile writes are never merged into vectors.
            unsafe { ptr::write_volatile(word, mix(counter, self.flip)) };
            counter = counter.wrapping_add(self.step);
        }
        self.after(whole.len()).fill(rest);
    }

    /// What [`checksum`] gives for the first `size` bytes.
    pub fn checksum(self, size: usize) -> u32 {
        let rest = (size / 64 * 64..size).map(|at| self.byte(at));
        sum_of_lines(self.lines().take(size / 64)).wrapping_add(sum_of_bytes(rest))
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

/// The wrapping sum of the little-endian words, the last one filled up with zeros. It reads at the speed of memory,
/// where comparing would be bound by arithmetic on a small core.
pub fn checksum(memory: &[u8]) -> u32 {
    let (whole, rest) = memory.as_chunks::<64>();
    sum_of_lines(whole.iter().map(|&line| cast(line))).wrapping_add(sum_of_bytes(rest.iter().copied()))
}

/// The same, as an ordinary loop reads: one word at a time. `memory` starts at a multiple of 4.
pub fn checksum_by_words(memory: &[u8]) -> u32 {
    let (whole, rest) = memory.split_at(memory.len() / 4 * 4);
    // SAFETY: a reference is valid to read. Only volatile reads are never merged into vectors.
    let words = cast_slice::<_, u32>(whole).iter().map(|word| unsafe { ptr::read_volatile(word) });
    words.fold(sum_of_bytes(rest.iter().copied()), u32::wrapping_add)
}

fn sum_of_lines(lines: impl Iterator<Item = u32x16>) -> u32 {
    lines.fold(u32x16::ZERO, |sum, line| sum + line).to_array().into_iter().fold(0, u32::wrapping_add)
}

fn sum_of_bytes(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.enumerate().map(|(at, byte)| u32::from(byte) << (8 * (at % 4))).fold(0, u32::wrapping_add)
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
    fn both_loops_write_the_pattern_and_their_sums_show_any_changed_byte() {
        fastrand::seed(4);
        for _ in 0..500 {
            let (pattern, size) = (Pattern::random(), fastrand::usize(1..300));
            let mut words = [0_u32; 75];
            let memory = &mut cast_slice_mut(&mut words)[..size];
            pattern.fill_by_words(memory);
            assert_eq!(pattern.expect(0, memory), Ok(()));
            assert_eq!([checksum(memory), checksum_by_words(memory)], [pattern.checksum(size); 2]);

            memory[fastrand::usize(..size)] ^= fastrand::u8(1..);
            assert!(![checksum(memory), checksum_by_words(memory)].contains(&pattern.checksum(size)));
        }
    }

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
