use striate::prelude::*;

macro_rules! deep {
    ($sum:expr, [$($more:tt)*] $_step:tt $($rest:tt)*) => { deep!($sum $($more)*, [$($more)*] $($rest)*); };
    ($sum:expr, $_more:tt) => { #[kernel] fn deep(x: &mut u32) { *x = $sum; } };
}
deep!(0, [+ 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1] a b c d e f g h i j k l m n o p);

macro_rules! chain {
    ($inner:ident $outer:ident $($rest:ident)*) => {
        #[kernel] fn $outer(x: f32) -> f32 { $inner($inner($inner($inner($inner($inner($inner($inner(x)))))))) }
        chain!($outer $($rest)*);
    };
    ($last:ident) => {};
}
#[kernel] fn first(x: f32) -> f32 { x * x + x.sqrt() }
chain!(first second third fourth fifth sixth);

fn main() {}
