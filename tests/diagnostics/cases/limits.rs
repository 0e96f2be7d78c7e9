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
#[kernel] fn first(x: f32) -> f32 { x * x + x.sqrt().abs() }
chain!(first second third fourth fifth sixth);

#[kernel] fn large_array(x: &mut u32) { let mut all = [0; 9000]; all[*x as usize] = 1; *x = all[7]; }
#[kernel] fn large_argument(all: [u32; 300], x: &mut u32) { *x = all[7]; }
#[kernel] fn large_element(all: &[[u8; 1 << 32]], x: &mut u8) { *x = all[0][7]; }

#[kernel] fn large_type(_x: &mut u32) { let a = (0, 0, 0, 0); let a = (a, a, a, a, a, a, a, a); let a = (a, a, a, a, a, a, a, a); let a = (a, a, a, a, a, a, a, a); let _a = (a, a); }

macro_rules! negated {
    ([$($signs:tt)*] $_step:tt $($rest:tt)*) => { negated!([$($signs)* $($signs)*] $($rest)*); };
    ([$($signs:tt)*]) => { #[kernel] fn negated(x: &mut u32) { *x = $($signs)* *x; } };
}
negated!([!] a b c d e f g h i j);

fn main() {}
