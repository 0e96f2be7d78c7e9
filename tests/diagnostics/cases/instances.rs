use striate::prelude::*;

#[kernel] fn one_array<const N: usize>(x: &mut u32) { let mut all = [0.0f64; N]; all[*x as usize] = 1.0; *x = all[7] as u32; }
#[kernel] fn two_arrays<const N: usize>(x: &mut u32) { let (mut a, mut b) = ([0; N], [0; N]); a[*x as usize] = 1; b[a[7]] = 2; *x = b[*x as usize] + a[3] as u32; }
#[kernel] fn argument<T: Element>(value: T, x: &mut T) { *x = value; }
#[kernel] fn element<const N: usize>(all: &[[u8; N]], x: &mut u8) { *x = all[0][7]; }
#[kernel(block = 32)] fn shared<const N: usize>(b: Block, out: &mut [u8]) { let mut all = b.shared::<u8, N>(); all[b.thread()] = 1; b.sync(); out[0] = all[7]; }

fn main() {
    one_array::kernel::<4097>();
    two_arrays::kernel::<4097>();
    argument::kernel::<[u8; 257]>();
    element::kernel::<65537>();
    shared::kernel::<65537>();
}
