//! Summaries, advice and verdicts. Nothing here does any I/O.

pub mod summary;
pub mod verdict;
