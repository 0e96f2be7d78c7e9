//! The library's product of `f32` matrices.

use striate_kernels::array::Matrix;

fn main() -> striate::Result<()> {
    let m = Matrix::from_slice(&striate::Device::cpu(), 2, 2, &[1.0f32, 2.0, 3.0, 4.0])?;
    assert_eq!(m.matmul(&m)?.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
    Ok(())
}
