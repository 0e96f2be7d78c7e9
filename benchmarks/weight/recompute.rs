//! Running a lineage of `f32`s, which can need any operation of an array.

use striate_kernels::array::Vector;

fn main() -> striate::Result<()> {
    let device = striate::Device::cpu();
    let x = Vector::from_slice(&device, &[1.0f32, 2.0])?.named("x")?;
    let tripled = (&x * 3.0).eval()?;
    assert_eq!(tripled.lineage().recompute(&device, &[("x", x.into())])?.to_vec()?, [3.0, 6.0]);
    Ok(())
}
