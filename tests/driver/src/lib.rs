//! An OpenCL driver for tests, which misbehaves on request (docs/contributing.md).
//!
//! It keeps memory, queues and events itself, so that it decides when each byte moves, and has
//! PoCL compile and run the kernels. It loads directly, as `libmali.so` does, or as an ICD.

// Every entry point trusts its caller's pointers as far as the OpenCL specification tells it to.
#![allow(unsafe_op_in_unsafe_fn, non_snake_case)]

mod android;
mod api;
mod background;
mod bytes;
mod call;
mod capacity;
mod dma_heap;
mod identity;
mod memory;
mod objects;
mod pocl;
mod rules;
mod schedule;
mod spinner;
mod uncached;
