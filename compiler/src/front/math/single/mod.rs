//! The `f32` math functions, in the kernel language. The tests also build them as plain Rust.

mod arithmetic;
mod error_function;
mod exponential;
mod fast;
mod hyperbolic;
mod inverse_trigonometric;
mod logarithm;
mod power;
mod reduction;
mod roots;
mod trigonometric;

use super::tests::{Device, Residual};

pub use arithmetic::*;
pub use error_function::*;
pub use exponential::*;
pub use fast::*;
pub use hyperbolic::*;
pub use inverse_trigonometric::*;
pub use logarithm::*;
pub use power::*;
pub use reduction::*;
pub use roots::*;
pub use trigonometric::*;
