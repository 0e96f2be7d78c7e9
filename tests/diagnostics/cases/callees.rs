use striate::prelude::*;

#[kernel]
fn line(x: u32) -> u32 {
    x
}

#[kernel]
fn calls_a_macros_name(x: &mut u32) {
    *x = line(*x);
}

fn unmarked(x: u32) -> u32 {
    x
}

#[kernel]
fn calls_unmarked(x: &mut u32) {
    *x = unmarked(*x);
}

fn main() {}
