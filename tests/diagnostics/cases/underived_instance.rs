//! Only one instance of a generic kernel has a hand-written `Default`.

use striate::prelude::*;

#[kernel]
#[derive(Clone, Copy)]
struct Scale(f32);

impl Default for Scale {
    fn default() -> Self {
        Self(1.0)
    }
}

#[kernel]
fn reset<T: Element + Default>(x: &mut T) {
    *x = T::default();
}

fn main() -> striate::Result<()> {
    reset::launch(&Device::cpu(), &mut [2.0])?;
    reset::launch(&Device::cpu(), &mut [Scale(2.0)])
}
