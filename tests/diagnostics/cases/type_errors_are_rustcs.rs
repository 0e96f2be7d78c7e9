use striate::prelude::*;

#[kernel] fn mixed(x: &mut f32) { *x = 1u32; }
#[kernel] fn float_bits(x: &mut f32) { *x = *x & 1.0; }
#[kernel] fn misspelt(x: &mut f32) { *x = y; }
#[kernel] fn read_only(x: &[f32]) { x[0] = 1.0; }
#[kernel] fn no_loop(_x: &mut f32) { break; }
#[kernel] struct Point { x: f32 }
#[kernel] fn no_field(x: &mut f32) { *x = Point { x: 1.0 }.y; }
#[kernel] fn short(x: &mut [f32; 3]) { *x = [1.0, 2.0]; }
#[kernel] fn generic<T: Number>(x: &mut T) { *x = *x * 2.0; }

fn main() {
    mixed::launch(&Device::cpu(), &mut [0.0]).unwrap();
}
