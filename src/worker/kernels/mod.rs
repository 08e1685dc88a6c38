//! The device's side of a transfer: kernels that use, make and check the data.

mod program;
mod witness;

use std::rc::Rc;

use opencl3::context::Context;
pub use program::Data;
use program::{Name, Programs};
use witness::Witness;

use super::{
    cl::{Mem, Queue},
    error::Result,
    memory::Pattern,
};
use crate::setup::DeviceKind;

pub struct Kernels {
    programs: Rc<Programs>,
    witness: Witness,
}

impl Kernels {
    pub fn new(context: &Rc<Context>, kind: DeviceKind) -> Result<Self> {
        Ok(Self { programs: Rc::new(Programs::new(context.clone(), kind)?), witness: Witness::new(context)? })
    }

    /// The same kernels with a witness buffer of their own. Two queues must not write to one buffer at once.
    pub fn for_another_queue(&self) -> Result<Self> {
        Ok(Self { programs: self.programs.clone(), witness: Witness::new(&self.programs.context)? })
    }

    /// Uses the data, and notes its first and last byte for `audit`. If `whole`, it compares every byte too.
    pub fn consume(&self, queue: &Queue, data: Data, expected: Pattern, whole: bool) -> Result<()> {
        let name = if whole { Name::Consume } else { Name::Touch };
        self.launch(queue, name, data, expected, self.witness.await_ends(expected, data.size()), self.witness.buffer())
    }

    /// Writes every byte.
    pub fn produce(&self, queue: &Queue, data: Data, pattern: Pattern) -> Result<()> {
        self.launch(queue, Name::Produce, data, pattern, 0, self.witness.buffer())
    }

    /// Changes every bit.
    pub fn invert(&self, queue: &Queue, data: Data) -> Result<()> {
        self.launch(queue, Name::Invert, data, Pattern::repeating(0), 0, self.witness.buffer())
    }

    pub fn copy(&self, queue: &Queue, from: Data, to: &Mem) -> Result<()> {
        self.launch(queue, Name::Copy, from, Pattern::repeating(0), 0, to)
    }

    /// Checks what `consume` has noted. The queue must be idle.
    pub fn audit(&self, queue: &Queue) -> Result<()> {
        self.witness.audit(queue)
    }

    /// Makes room for more notes, if need be. Reading them after each transfer would disturb the next.
    pub fn audit_if_full(&self, queue: &Queue) -> Result<()> {
        if self.witness.is_full() { self.audit(queue) } else { Ok(()) }
    }

    /// Forgets the notes of a case that has failed.
    pub fn reset(&self) {
        self.witness.reset();
    }

    /// Checks every byte as the device sees it.
    pub fn verify(&self, queue: &Queue, data: Data, expected: Pattern) -> Result<()> {
        let serial = self.witness.next_serial();
        let launch =
            |name| self.launch(queue, name, data, expected, serial, self.witness.buffer()).and_then(|()| queue.order());
        launch(Name::Forget)?;
        launch(Name::Verify)?;
        self.witness.verdict(queue, serial, expected).or_else(|_| {
            // The first launch found where; this one notes what is there.
            launch(Name::Verify)?;
            self.witness.verdict(queue, serial, expected)
        })
    }

    fn launch(&self, queue: &Queue, name: Name, data: Data, pattern: Pattern, serial: u32, other: &Mem) -> Result<()> {
        let [start, step, flip] = pattern.kernel_argument();
        self.programs.enqueue(queue, name, data, [start, step, flip, serial], other)
    }
}
