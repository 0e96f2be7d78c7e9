//! Write a kernel once, as an ordinary Rust function, and run it on any GPU or on the CPU's SIMD units.
//!
//! ```
//! use striate::prelude::*;
//!
//! #[kernel]
//! fn saxpy(a: f32, x: &f32, y: &mut f32) {
//!     *y += a * *x;
//! }
//!
//! fn main() -> striate::Result<()> {
//!     let device = Device::best()?;
//!     let x = device.upload(&[1.0, 2.0, 3.0])?;
//!     let mut y = device.zeros(3)?;
//!     saxpy::launch(&device, 2.0, &x, &mut y)?;
//!     assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//!
//!     let mut one = 1.0;
//!     saxpy(2.0, &3.0, &mut one); // still an ordinary function
//!     assert_eq!(one, 7.0);
//!     Ok(())
//! }
//! ```
//!
//! A launch gives what calling the function on every item gives in a release build. Where that
//! would panic, the launch reports an [`Error::Fault`]. [`kernel`] says what a kernel may contain, and
//! [`Device`] where it can run.
//!
//! # Features
//!
//! `wgpu` (Vulkan, Metal and Direct3D 12) and `cuda` are on by default. Neither needs a toolkit to
//! build. Without them the crate is a small CPU-only build.

mod argument;
mod buffer;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod element;
mod error;
mod fault;
#[cfg_attr(
    not(all(feature = "cuda", feature = "wgpu")),
    allow(dead_code, reason = "only the drivers use all of it")
)]
mod gpu;
mod kernel;
mod launch;
mod thread;
mod view;
#[cfg(feature = "wgpu")]
mod wgpu;

pub use buffer::Buffer;
pub use device::Device;
pub use element::Element;
pub use error::{Error, Result};
pub use kernel::Kernel;
#[doc = include_str!("kernel.md")]
pub use striate_macros::kernel;
pub use thread::{Extent, Thread};
pub use view::{Input, Output, View, ViewMut};

/// The macro, and the types and traits that a program with kernels uses.
pub mod prelude {
    pub use crate::{Buffer, Device, Element, Extent, Input, Kernel, Output, Thread, View, ViewMut, kernel};
}

/// What the expansion of `#[kernel]` uses. **Internal:** any of it may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::argument::Argument;
    pub use crate::kernel::{Definition, Parameter, define, identity};
    pub use crate::launch::{KnowsItsLength, launch};
    pub use crate::thread::dimensions;
    pub use striate_macros::resume;

    /// The gang types and what drives them.
    pub mod cpu {
        pub use crate::cpu::{Batch, Code, Lanes, Level, One, Program, Progress, Traits, tile_len};
    }
}
