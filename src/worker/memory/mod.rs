//! The host's memory: what goes in it, how much of it may be used, and how to copy it fast.

mod arena;
mod backing;
mod budget;
mod copy_threads;
mod pages;
mod pattern;
mod shared_copy;
mod stream;
mod tuning;

pub use arena::{Arena, Layout};
pub use backing::backing;
pub use budget::{Budget, Claim, free_memory};
pub use copy_threads::CopyThreads;
pub use pages::Pages;
pub use pattern::{Pattern, checksum, checksum_by_words, expect_byte};
pub use shared_copy::{PIECE, Progress};
pub use tuning::tuning;
