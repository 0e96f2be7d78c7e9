//! What a kernel's source names: its position, its block and atomics.

mod atomic;
mod block;
pub(crate) mod confirm;
mod thread;

pub use atomic::AtomicF32;
pub use block::{Block, Shared};
pub use thread::{Extent, Thread, dimensions};
