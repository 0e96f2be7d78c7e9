//! With no default features, a kernel still runs on the CPU and has PTX.

#![deny(warnings, missing_docs, unsafe_code)]

use striate::{Error, prelude::*};

/// Doubles each element.
#[kernel]
pub fn double(x: &mut u32) {
    *x *= 2;
}

fn main() -> striate::Result<()> {
    let (device, mut x) = (Device::cpu(), [21; 100]);
    double::launch(&device, &mut x)?;
    assert_eq!(x, [42; 100]);
    assert!(double::kernel().ptx("sm_50")?.contains(".entry double"));
    assert!(matches!(double::kernel().wgsl(), Err(Error::Unsupported { .. })));
    assert!(Device::open("wgpu").unwrap_err().to_string().contains("needs Striate's `wgpu` feature"));
    Ok(())
}
