//! Arithmetic, comparisons and distances on runs of any number type: the job of the cfavml crate, on every device.
//!
//! ```
//! use striate::Device;
//! use striate_kernels::vecmath::{dot, max_value};
//!
//! let (device, mut relu) = (Device::best()?, [0.0f32; 3]);
//! max_value(&device, 0.0, &[-1.0, 0.5, 2.0], &mut relu)?;
//! assert_eq!(dot(&device, &relu, &[7.0, 2.0, 1.0])?, 3.0);
//! # striate::Result::<()>::Ok(())
//! ```
//!
//! Integers wrap, and a division that would panic is a [fault](striate::Error::Fault). Sums of `f16` and `bf16` are
//! kept in `f32`, and rounded once. A sum or a distance of floats overflows or underflows only if its result does.

mod destination;
mod elementwise;
mod floats;
mod reductions;
mod retotal;

pub use destination::Destination;
pub use elementwise::*;
pub use reductions::*;
