//! Arithmetic, comparisons and distances on runs of any number type: the job of the cfavml crate, on every device.
//!
//! ```
//! use striate::Device;
//! use striate_kernels::vecmath::{dot, max_value};
//!
//! let device = Device::best()?;
//! let mut relu = [0.0f32; 3];
//! max_value(&device, 0.0, &[-1.0, 0.5, 2.0], &mut relu)?;
//! assert_eq!(dot(&device, &relu, &[7.0, 2.0, 1.0])?, 3.0);
//! # striate::Result::<()>::Ok(())
//! ```
//!
//! Integers wrap, and a division that would panic is a [fault](striate::Error::Fault). Sums of `f16` and `bf16` are
//! kept in `f32`, and rounded once. A sum or a distance of floats overflows or underflows only if its result does.
//!
//! To get a number without blocking, as a browser must, use its function's `_into` twin:
//!
//! ```
//! # async fn norm(device: &striate::Device, x: &striate::Buffer<f32>) -> striate::Result<f32> {
//! let mut out = device.allocate(1)?;
//! striate_kernels::vecmath::squared_norm_into(device, x, &mut out)?;
//! Ok(out.to_vec_async().await?[0].sqrt())
//! # }
//! ```

mod destination;
mod elementwise;
mod floats;
mod reductions;
mod second_pass;

pub use destination::Destination;
pub use elementwise::*;
pub use reductions::*;
