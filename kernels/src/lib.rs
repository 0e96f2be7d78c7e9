//! Ready-made kernels for [Striate](striate), for every GPU and the CPU's SIMD units.
//!
//! They are written with nothing but Striate's public API, so they double as examples. All are generic, and but for four
//! instances on `f32` a program compiles only the types that it uses.
//!
//! The `ndarray` feature converts [arrays](mod@array) to and from that crate's.

#![forbid(unsafe_code)]
#![allow(clippy::too_many_arguments, reason = "a kernel's buffers cannot be gathered in a struct")]

pub mod algorithms;
pub mod array;
pub mod embedding;
pub mod grid;
pub mod lineage;
pub mod linear;
pub mod nary;
pub mod random;
mod summation;
mod unbounded;
pub mod vecmath;
