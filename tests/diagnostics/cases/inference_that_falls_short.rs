use striate::prelude::*;

#[kernel]
fn nested(x: &u32, out: &mut u32) {
    let all: Option<&[u32]> = std::convert::identity(Some(&[1, 2]));
    *out = all.map_or(*x, |all| all[0]);
}

fn main() {}
