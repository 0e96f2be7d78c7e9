//! Functions of one float, for kernels and for `op!`.

use striate::prelude::*;

/// The error function. Stable Rust has no `f32::erf`, so this is how a kernel gets it for a float that is not generic.
#[kernel]
pub fn erf<T: Float>(x: T) -> T {
    x.erf()
}

/// The Gaussian error linear unit, in its exact form: `x / 2 * (1 + erf(x / √2))`.
///
/// ```
/// use striate::prelude::*;
/// use striate_kernels::tensor::{Tensor, gelu};
///
/// let x = Tensor::from_slice(&Device::best()?, &[3], &[-10.0f32, 0.0, 10.0])?;
/// assert_eq!(x.map(op!(gelu::<f32>))?.to_vec()?, [0.0, 0.0, 10.0]);
/// # striate::Result::<()>::Ok(())
/// ```
#[kernel]
pub fn gelu<T: Float>(x: T) -> T {
    // Two `f32`s make up 1/√2 to 15 digits, and a GPU needs no `f64` for them.
    let root = T::from_f32(std::f32::consts::FRAC_1_SQRT_2) + T::from_f32(1.2101617e-8);
    let half = x * T::from_f32(0.5);
    half.mul_add((x * root).erf(), half)
}
