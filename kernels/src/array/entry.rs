//! The types that arrays hold.

use super::interpreter::{Interpreter, with_float_functions, with_integer_power, with_single_functions};
use super::products::{Multiply, of_floats, of_halves, of_integers, of_singles};
use crate::lineage::Kind;
use striate::half::{bf16, f16};

/// `i32`, `f32`, `f64`, `f16` or `bf16`. The trait is sealed.
pub trait Entry: striate::Number + sealed::Entry {}

mod sealed {
    use super::*;

    pub trait Entry: striate::Number {
        const KIND: Kind;
        /// The interpreter that also has `pow` and, for a float, the math functions. It takes long to compile, so only what
        /// needs it names it.
        const FUNCTIONS: Interpreter<Self>;
        const MULTIPLY: Multiply<Self>;
    }
}

macro_rules! entries {
    ($($ty:ident: $kind:ident, $functions:expr, $multiply:expr;)*) => {$(
        impl Entry for $ty {}

        impl sealed::Entry for $ty {
            const KIND: Kind = Kind::$kind;
            const FUNCTIONS: Interpreter<Self> = $functions;
            const MULTIPLY: Multiply<Self> = $multiply;
        }
    )*};
}
entries! {
    i32: I32, with_integer_power, of_integers;
    f32: F32, with_single_functions, of_singles;
    f64: F64, with_float_functions, of_floats;
    f16: F16, with_float_functions, of_halves;
    bf16: Bf16, with_float_functions, of_halves;
}
