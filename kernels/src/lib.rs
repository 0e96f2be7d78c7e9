//! Ready-made kernels for [Striate](striate), for every GPU and the CPU's SIMD units.
//!
//! They are written with nothing but Striate's public API, so they double as examples.

#![allow(clippy::too_many_arguments, reason = "a kernel's buffers cannot be gathered in a struct")]

pub mod algorithms;
pub mod grid;
pub mod linear;
