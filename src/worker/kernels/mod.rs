//! The device's side of a transfer: kernels that use, make and check the data.

mod program;
mod witness;

use std::{cell::OnceCell, rc::Rc};

use opencl3::context::Context;
pub use program::{Data, Place};
use program::{Name, Program};
use witness::Witness;

use super::{
    cl::{Mem, Queue},
    memory::Pattern,
};
use crate::{protocol::Reply, setup::DeviceKind};

pub struct Kernels {
    context: Rc<Context>,
    kind: DeviceKind,
    for_buffers: Program,
    // These are built when first needed, so that a driver that cannot do so loses only their cases.
    for_images: OnceCell<Reply<Program>>,
    /// NVIDIA's driver refuses a kernel whose argument was once shared memory that has since been freed.
    for_svm: OnceCell<Reply<Program>>,
    witness: Witness,
}

impl Kernels {
    pub fn new(context: Rc<Context>, kind: DeviceKind) -> Reply<Self> {
        let (for_buffers, witness) = (Program::build(&context, kind, false)?, Witness::new(&context)?);
        Ok(Self { context, kind, for_buffers, for_images: OnceCell::new(), for_svm: OnceCell::new(), witness })
    }

    /// Uses the data, and notes its first and last byte for `audit`. It reads the rest only if `whole`.
    pub fn consume(&self, queue: &Queue, data: Data, expected: Pattern, whole: bool) -> Reply<()> {
        let name = if whole { Name::Consume } else { Name::Touch };
        self.launch(queue, name, data, expected, self.witness.await_ends(expected, data.size), self.witness.buffer())
    }

    /// Writes every byte.
    pub fn produce(&self, queue: &Queue, data: Data, pattern: Pattern) -> Reply<()> {
        self.launch(queue, Name::Produce, data, pattern, 0, self.witness.buffer())
    }

    /// Changes every bit.
    pub fn invert(&self, queue: &Queue, data: Data) -> Reply<()> {
        self.launch(queue, Name::Invert, data, Pattern::repeating(0), 0, self.witness.buffer())
    }

    pub fn copy(&self, queue: &Queue, from: Data, to: &Mem) -> Reply<()> {
        self.launch(queue, Name::Copy, from, Pattern::repeating(0), 0, to)
    }

    /// Checks the bytes that `consume` has noted. The queue must be idle.
    pub fn audit(&self, queue: &Queue) -> Reply<()> {
        self.witness.audit(queue)
    }

    /// Makes room for more notes, if need be. Reading them after each transfer would disturb the next.
    pub fn audit_if_full(&self, queue: &Queue) -> Reply<()> {
        if self.witness.is_full() { self.audit(queue) } else { Ok(()) }
    }

    /// Forgets the notes of a case that has failed.
    pub fn reset(&self) {
        self.witness.reset();
    }

    /// Checks every byte as the device sees it.
    pub fn verify(&self, queue: &Queue, data: Data, expected: Pattern) -> Reply<()> {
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

    fn launch(&self, queue: &Queue, name: Name, data: Data, pattern: Pattern, serial: u32, other: &Mem) -> Reply<()> {
        let build = |for_images| move || Program::build(&self.context, self.kind, for_images);
        let program = match data.place {
            Place::Buffer(_) => Ok(&self.for_buffers),
            Place::Image(_) => self.for_images.get_or_init(build(true)).as_ref(),
            Place::Svm(_) => self.for_svm.get_or_init(build(false)).as_ref(),
        };
        let [start, step, flip] = pattern.kernel_argument();
        program.map_err(Clone::clone)?.enqueue(queue, name, data, [start, step, flip, serial], other)
    }
}
