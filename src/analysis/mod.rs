//! Summaries, advice and verdicts. Nothing here does any I/O.

pub mod advice;
pub mod ranking;
pub mod summary;
pub mod verdict;
