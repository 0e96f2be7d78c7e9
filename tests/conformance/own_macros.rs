//! A user's `macro_rules!`, called inside a kernel.

use striate::prelude::*;
use striate_tests::*;

macro_rules! square {
    ($value:expr) => {{
        let x = $value;
        x * x
    }};
}

macro_rules! greatest {
    ($only:expr $(,)?) => { $only };
    ($first:expr, $($rest:expr),+ $(,)?) => {{
        let best = $first;
        let other = greatest!($($rest),+);
        if best < other { other } else { best }
    }};
}

/// Each step hands the next its own `total`.
macro_rules! calculate {
    ($total:ident) => { $total };
    ($before:ident $operator:tt $operand:literal $($rest:tt)*) => {{
        let total = 7 + ($before $operator $operand);
        calculate!(total $($rest)*) ^ $before
    }};
}

#[test]
fn a_macro_of_the_file_keeps_its_variables_to_itself() {
    #[kernel]
    fn run(input: &u32, out: &mut [u32; 4]) {
        let (x, best) = (input % 100, input % 7);
        *out = [
            square!(x + 1) + x,
            greatest!(3, best, square!(best).count_ones(), x % 9,),
            calculate!(x << 2 * 3 >> 1),
            square!(square!(best)) * 2,
        ];
    }
    as_plain!(run(), assorted());
}

#[kernel]
#[derive(Clone, Copy)]
struct Pixel {
    depth: u32,
    colour: (u8, u8),
}

#[test]
fn a_macro_of_the_function_sees_the_variables_before_it() {
    #[kernel]
    fn run(x: &u32, out: &mut [u32; 6]) {
        let pixels = [Pixel { depth: *x, colour: (1, 2) }, Pixel { depth: 9, colour: (*x as u8, 4) }];
        let mut state = [*x, 2, 3];
        let scratch = 5;
        macro_rules! total {
            ($($field:tt).+ as $ty:ty) => { pixels.iter().map(|pixel| pixel.$($field).+ as $ty).sum::<$ty>() };
        }
        macro_rules! cell {
            (first) => {
                state[0]
            };
            ($at:expr) => {
                state[$at]
            };
        }
        macro_rules! mix {
            ($($to:literal <- $from:literal),* => $old:ident) => {
                let scratch = cell!(first);
                let $old = scratch;
                $(cell!($to) ^= cell!($from).rotate_left(3) + scratch % 2;)*
            };
        }
        macro_rules! repeat {
            ($times:expr, $body:block) => {
                'outer: for round in 0.. {
                    if round == $times {
                        break 'outer;
                    }
                    $body
                }
            };
        }
        mix!(0 <- 1, 2 <- 0 => before);
        let mut round = 0;
        'outer: for _ in 0..3 {
            repeat!(x % 4, {
                round += 1;
                if round == 5 {
                    break 'outer;
                }
            });
        }
        *out = [total!(depth as u32), total!(colour.0 as u16).into(), cell!(2), before, scratch, round];
    }
    as_plain!(run(), assorted());
}
