//! With no default features, a kernel still runs on the CPU, and all else names the feature that it needs.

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
    for error in [double::kernel().ptx("sm_50").unwrap_err(), Device::open("checked").unwrap_err()] {
        assert!(error.to_string().ends_with("needs Striate's `compiler` feature"), "{error}");
    }
    assert!(matches!(double::kernel().wgsl(), Err(Error::Unsupported { .. })));
    assert!(Device::open("wgpu").unwrap_err().to_string().contains("needs Striate's `wgpu` feature"));
    Ok(())
}
