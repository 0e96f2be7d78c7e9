use striate::prelude::*;

const LEN: usize = 4;
const WEIGHTS: [f32; 2] = [0.25, 0.75];
#[derive(Clone, Copy)]
struct Point(f32);

#[kernel] fn length(x: &mut f32) { *x = [*x; LEN][1]; }
#[kernel] fn indexed(x: &mut f32) { *x *= WEIGHTS[0]; }
#[kernel] fn typed(point: Point, x: &mut f32) { *x = point.0; }

fn main() {}
