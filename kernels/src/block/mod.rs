//! What the threads of a [`Block`](striate::Block) can do together with a tile, for your own block kernels: rocPRIM's block primitives.
//!
//! ```
//! use striate::prelude::*;
//! use striate_kernels::block;
//!
//! /// Sorts each run of 96 numbers.
//! #[kernel(block = 32, scalar)]
//! fn sort_tiles(b: Block, x: &mut [i16]) {
//!     let mut cells = b.shared::<i16, 96>();
//!     let keys = block::load_blocked::<i16, 3>(b, x, i16::MAX);
//!     block::store_blocked(b, x, block::sort(b, keys, &mut cells[..]));
//! }
//!
//! let mut x = [3, -1, 2, 0];
//! sort_tiles::blocks(1).launch(&Device::best()?, &mut x)?;
//! assert_eq!(x, [-1, 0, 2, 3]);
//! # striate::Result::<()>::Ok(())
//! ```
//!
//! Each thread holds `ITEMS` elements of the tile, in one of two arrangements:
//!
//! | arrangement | item `i` of thread `t` is element | suits |
//! |---|---|---|
//! | blocked | `t * ITEMS + i` | work that goes through the elements in order |
//! | striped | `i * size() + t` | reading and writing a buffer |
//!
//! The exchanges and sorts have barriers, so every thread must reach them. They work in `cells`: shared memory with at least
//! `size() * ITEMS` elements, which no thread may be using. It is free again when they return, so one array serves many calls, in
//! a loop too. An odd `ITEMS` keeps a GPU's threads in different banks of it.

mod exchange;
mod load;
mod radix;

pub use exchange::{blocked_to_striped, scatter_to_blocked, scatter_to_striped, striped_to_blocked};
pub use load::{load_blocked, store_blocked};
pub use radix::{float_key, sort, sort_by_key, sort_pairs};
