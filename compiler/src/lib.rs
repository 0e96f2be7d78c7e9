//! The compiler behind Striate's `#[kernel]`.
//!
//! **This crate is internal.** Anything in it may change in any release; depend on `striate`.
//!
//! Data flows one way: the front end turns a Rust function into [`ir`], [`passes`] finalize it as a
//! [`Kernel`], and each of the [`back`] ends writes that in its own language.

pub mod back;
#[cfg(feature = "generate")]
mod checksum;
#[cfg(feature = "generate")]
pub mod front;
mod guard;
pub mod ir;
mod kernel;
pub mod limits;
#[cfg(feature = "generate")]
pub mod passes;
#[cfg(feature = "generate")]
pub mod record;
pub mod sorted;
#[cfg(feature = "syntax")]
mod spelling;

pub use guard::Guard;
pub use kernel::{Kernel, Needs, Tuning};
