//! Why the worker could not do something.

mod driver;

pub use driver::DriverError;

use crate::case::{Problem, ProblemKind};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, derive_more::From)]
pub enum Error {
    Driver(DriverError),
    Other(Problem),
}

impl Error {
    pub fn new(kind: ProblemKind, note: impl Into<String>) -> Self {
        Self::Other(kind.because(note))
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Driver(error) => ProblemKind::Failed.because(error.to_string()),
            Error::Other(problem) => problem,
        }
    }
}

/// Makes a case or a check `unsupported` unless the device has what it needs.
pub fn require_support(present: bool, otherwise: &str) -> Result<()> {
    present.ok_or_else(|| Error::new(ProblemKind::Unsupported, otherwise))
}
