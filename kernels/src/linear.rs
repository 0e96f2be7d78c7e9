//! Linear algebra on vectors.

use striate::kernel;

/// Adds `a * x` to `y`. The product is rounded before the sum.
///
/// ```
/// use striate_kernels::linear::saxpy;
///
/// let mut y = [1.0, 1.0];
/// saxpy::launch(&striate::Device::cpu(), 2.0, &[3.0, 4.0], &mut y)?;
/// assert_eq!(y, [7.0, 9.0]);
/// # striate::Result::<()>::Ok(())
/// ```
#[kernel]
pub fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * *x;
}
