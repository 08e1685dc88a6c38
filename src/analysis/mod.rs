//! Summaries, advice and verdicts. Nothing here does any I/O.

pub mod advice;
pub mod summary;
pub mod verdict;
