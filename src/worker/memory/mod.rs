//! The host's memory: what goes in it, how much of it may be used, and how to copy it fast.

mod arena;
mod budget;
mod crew;
mod pages;
mod pattern;
mod shelf;
mod stream;

pub use arena::{Arena, Layout};
pub use budget::{Budget, Claim, free_memory};
pub use crew::{Crew, tuning};
pub use pages::{Pages, page_size};
pub use pattern::{Pattern, expect_byte, read_every_byte};
pub use shelf::{Loan, Shelf};
