//! Summaries, advice and verdicts. Nothing here does any I/O.

pub mod advice;
pub mod frame;
pub mod ranking;
pub mod summary;
pub mod verdict;
