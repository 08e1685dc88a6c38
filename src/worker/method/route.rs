//! What a method implements, and what nearly all of them use.

pub use crate::{
    case::ProblemKind,
    protocol::Reply,
    worker::{
        bench::{Bench, Buffer},
        cl::Queue,
        host::{Sink, Source},
        kernels::Data,
        memory::{Layout, Loan, Pattern},
    },
};

/// A way between the host and the device. The job finishes the queue before it touches a source or sink again.
pub trait Route {
    /// Where kernels find what was uploaded, and put what is to be downloaded.
    fn data(&self) -> Data;
    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()>;
    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()>;

    /// How the caller's array is laid out.
    fn layout(&self) -> Layout {
        Layout::dense()
    }
}

/// Something made for one upload, which holds its data until dropped.
pub trait Holder {
    fn held(&self) -> Data;
}

impl Holder for Box<dyn Route + '_> {
    fn held(&self) -> Data {
        self.data()
    }
}

/// A way from one buffer to another. It is told what the first holds, and says what the second must then hold.
pub type Mover<'a> = Box<dyn Fn(&Queue, &Buffer, &Buffer, Pattern) -> Reply<Pattern> + 'a>;
