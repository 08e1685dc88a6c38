//! The data that moves: pseudo-random words that host and device can each compute at the speed of memory. So either
//! can check every byte without a second transfer. `kernels/transfer.cl` has the device's half.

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

    /// The first word, and moves on.
    fn next_word(&mut self) -> [u8; 4] {
        let word = self.start ^ (self.start >> 15) ^ self.flip;
        self.start = self.start.wrapping_add(self.step);
        word.to_le_bytes()
    }

    pub fn byte(self, offset: usize) -> u8 {
        self.after(offset).next_word()[offset % 4]
    }

    pub fn fill(mut self, memory: &mut [u8]) {
        let (words, tail) = memory.as_chunks_mut();
        for word in words {
            *word = self.next_word();
        }
        tail.copy_from_slice(&self.next_word()[..tail.len()]);
    }

    /// Checks every byte of `piece`, which stands at `offset`, a multiple of 4, in the data.
    pub fn expect(self, offset: usize, piece: &[u8]) -> Reply<()> {
        let (words, tail) = piece.as_chunks();
        let mut expected = self.after(offset);
        let differences = words
            .iter()
            .fold(0, |bits, word| bits | (u32::from_le_bytes(*word) ^ u32::from_le_bytes(expected.next_word())));
        let suspect = if differences == 0 { piece.len() - tail.len() } else { 0 };
        (suspect..piece.len()).try_for_each(|at| expect_byte(offset + at, self.byte(offset + at), piece[at]))
    }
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
