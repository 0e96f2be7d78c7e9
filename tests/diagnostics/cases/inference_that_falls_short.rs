use striate::prelude::*;

#[kernel]
fn nested(x: &u32, out: &mut u32) {
    let outer: &_ = &x;
    *out = **outer;
}

fn main() {}
