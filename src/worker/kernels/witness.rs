//! A small buffer in which kernels note what they saw, to show that each transfer happened.

use std::cell::{Cell, RefCell};

use cl3::ext::CL_MEM_READ_WRITE;
use opencl3::context::Context;

use crate::{
    case::ProblemKind,
    worker::{
        cl::{Mem, Queue},
        error::{Error, Result},
        memory::{Pattern, expect_byte},
    },
};

// Indices of words, as in transfer.cl.
const FIRST_BAD: usize = 0;
const ACTUAL: usize = 1;
const VERIFIED: usize = 2;
/// The serial number of a launch that met a wrong word. Its index and its expected and actual value follow.
const MISMATCHED: usize = 3;
const ENDS: usize = 7;
const SLOTS: usize = 256;
/// Spare words at the end keep a driver that cuts reads short from spoiling cases that read nothing.
const WORDS: usize = ENDS + SLOTS + 4;

pub struct Witness {
    buffer: Mem,
    /// Numbers the launches, so that an old note never passes for a new one.
    serial: Cell<u32>,
    awaited: RefCell<Vec<Awaited>>,
}

struct Awaited {
    serial: u32,
    expected: Pattern,
    size: usize,
}

impl Witness {
    pub fn new(context: &Context) -> Result<Self> {
        let buffer = Mem::buffer(context, CL_MEM_READ_WRITE, 4 * WORDS)?;
        Ok(Self { buffer, serial: Cell::new(fastrand::u32(..)), awaited: RefCell::new(Vec::with_capacity(SLOTS)) })
    }

    pub fn buffer(&self) -> &Mem {
        &self.buffer
    }

    pub fn next_serial(&self) -> u32 {
        self.serial.replace(self.serial.get().wrapping_add(1))
    }

    /// The serial number for a launch that is to note the ends of `size` bytes of `expected`.
    pub fn await_ends(&self, expected: Pattern, size: usize) -> u32 {
        let serial = self.next_serial();
        self.awaited.borrow_mut().push(Awaited { serial, expected, size });
        serial
    }

    pub fn is_full(&self) -> bool {
        self.awaited.borrow().len() >= SLOTS / 2
    }

    pub fn reset(&self) {
        self.awaited.borrow_mut().clear();
    }

    pub fn audit(&self, queue: &Queue) -> Result<()> {
        let words = self.read(queue)?;
        self.awaited.borrow_mut().drain(..).try_for_each(|Awaited { serial, expected, size }| {
            let note = words[ENDS + serial as usize % SLOTS];
            expect_trace(note >> 16 == serial & 0xffff)?;
            let [first, last, ..] = note.to_le_bytes();
            expect_byte(0, expected.byte(0), first)?;
            expect_byte(size - 1, expected.byte(size - 1), last)?;
            if words[MISMATCHED] != serial {
                return Ok(());
            }
            let [index, expected, actual] = [1, 2, 3].map(|word| words[MISMATCHED + word]);
            let mut bytes = (4 * index as usize..).zip(expected.to_le_bytes().into_iter().zip(actual.to_le_bytes()));
            Ok(bytes.try_for_each(|(offset, (expected, actual))| expect_byte(offset, expected, actual))?)
        })
    }

    /// What the `verify` kernel with this serial number found.
    pub fn verdict(&self, queue: &Queue, serial: u32, expected: Pattern) -> Result<()> {
        let words = self.read(queue)?;
        expect_trace(words[VERIFIED] == serial)?;
        if words[FIRST_BAD] == u32::MAX {
            return Ok(());
        }
        let offset = 4 * words[FIRST_BAD] as usize;
        expected.expect(offset, &words[ACTUAL].to_le_bytes())?;
        Err(Error::new(
            ProblemKind::WrongData,
            format!("at offset {offset}: the device saw a wrong word, and then another"),
        ))
    }

    fn read(&self, queue: &Queue) -> Result<[u32; WORDS]> {
        let mut bytes = [[0; 4]; WORDS];
        queue.read_now(&self.buffer, bytes.as_flattened_mut())?;
        // This read is no part of any transfer.
        queue.device_time();
        Ok(bytes.map(u32::from_le_bytes))
    }
}

fn expect_trace(found: bool) -> Result<()> {
    let note = "a kernel left no trace: it did not run, or reading its result back failed";
    found.ok_or_else(|| Error::new(ProblemKind::WrongData, note))
}
