use striate::prelude::*;

#[kernel]
fn rows(t: Thread, out: &mut u32) {
    *out = t.y() as u32;
}

#[kernel]
fn copy(x: &f32, y: &mut f32) {
    *y = *x;
}

fn no_extent(device: &Device) {
    let _ = rows::launch(device, &mut [0; 4]);
}

fn aliased(device: &Device, x: &mut [f32]) {
    let _ = copy::launch(device, x, x);
}

fn main() {}
