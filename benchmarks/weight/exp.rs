//! A math function of an `f64` array. One kernel has them all.

use striate_kernels::array::Vector;

fn main() -> striate::Result<()> {
    let x = Vector::from_slice(&striate::Device::cpu(), &[0.0f64])?;
    assert_eq!(x.exp().eval()?.to_vec()?, [1.0]);
    Ok(())
}
